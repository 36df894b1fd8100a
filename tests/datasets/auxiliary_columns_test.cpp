#include "dataset_fixture.hpp"

#include <cmath>

namespace ballast::testing {
namespace {

struct AuxiliaryColumnFixture : DatasetFixture {
  Random random{Seed(3)};

  // Writes 12 items of 40 rows, with the column `name` and two columns of noise.
  void write_table(const std::string& name, const std::function<double(int, int)>& get_value) {
    std::string text = fmt::format("id,label,{},a,b\n", name);
    for (int item = 0; item < 12; ++item) {
      for (int row = 0; row < 40; ++row) {
        const double a = random.normal();
        const double b = random.normal();
        text += fmt::format("i{},{},{},{},{}\n", item, item / 6, get_value(item, row), a, b);
      }
    }
    write_file("t.csv", text);
  }
  void check_reported_as_auxiliary(std::string_view reason) const {
    check_load_fails("{type: table, path: t.csv}", {"t.csv: column u ", reason, "`ignore: [u]`"});
  }
  [[nodiscard]] size_t count_axes(const std::string& options = "") const {
    return load("{type: table, path: t.csv" + options + "}").get_axes().size();
  }
};

BOOST_FIXTURE_TEST_SUITE(auxiliary_columns, AuxiliaryColumnFixture)

BOOST_AUTO_TEST_CASE(auxiliary_column_check_rejects_item_constant_column) {
  write_table("u", [](int item, int) { return item; });
  check_reported_as_auxiliary("constant within each item");
  BOOST_TEST(count_axes(", ignore: [u]") == 2U);
  BOOST_TEST(count_axes(", columns: [u, a, b]") == 3U);
  check_load_fails("{type: table, path: t.csv, ignore: [b]}", {"column u "});
}

BOOST_AUTO_TEST_CASE(auxiliary_column_check_rejects_wrapping_timestamp) {
  write_table("u", [&](int, int row) { return std::fmod(row + random.uniform(), 25); });
  check_reported_as_auxiliary("order of the rows");
}

BOOST_AUTO_TEST_CASE(auxiliary_column_check_rejects_shuffled_counter) {
  write_table("u", [](int, int row) { return row * 17 % 40; });
  check_reported_as_auxiliary("numbers the rows");
}

BOOST_AUTO_TEST_CASE(auxiliary_column_check_rejects_shuffled_timestamps) {
  write_table("u", [&](int item, int) { return 100 * item + random.uniform(0, 60); });
  check_reported_as_auxiliary("order of the items");
}

BOOST_AUTO_TEST_CASE(auxiliary_column_check_accepts_sorted_spatial_coordinate) {
  write_table("centroid_x", [&](int, int row) { return row + random.uniform(); });
  BOOST_TEST(count_axes() == 3U);
}

BOOST_AUTO_TEST_CASE(auxiliary_column_check_accepts_sorted_measurement_with_thin_tails) {
  write_table("u", [](int, int row) { return std::atanh((row - 19.5) / 20); });
  BOOST_TEST(count_axes() == 3U);
}

BOOST_AUTO_TEST_CASE(auxiliary_column_check_accepts_descending_measurement) {
  write_table("u", [&](int, int row) { return 40 - row - random.uniform(); });
  BOOST_TEST(count_axes() == 3U);
}

BOOST_AUTO_TEST_CASE(auxiliary_column_check_accepts_constant_column) {
  write_table("u", [](int, int) { return 7; });
  BOOST_TEST(count_axes() == 3U);
}

BOOST_AUTO_TEST_CASE(auxiliary_column_check_accepts_series_trend) {
  write_table("u", [](int, int row) { return row * row; });
  BOOST_TEST(count_axes(", kind: series") == 3U);
}

BOOST_AUTO_TEST_CASE(auxiliary_column_check_rejects_series_time_axis) {
  write_table("u", [](int, int row) { return 0.25 * row; });
  check_load_fails("{type: table, path: t.csv, kind: series}", {"column u follows"});
}

BOOST_AUTO_TEST_CASE(auxiliary_column_check_reports_unnamed_column_by_position) {
  for (int item = 0; item < 6; ++item) {
    std::string text;
    for (int row = 0; row < 10; ++row) text += fmt::format("{},{}.5\n", random.normal(), item);
    write_file(fmt::format("data/a/{}.csv", item), text);
  }
  check_load_fails("{type: files, path: data}", {"column 2 is constant", "`ignore: [2]`"});
}

BOOST_AUTO_TEST_CASE(diagram_reader_rejects_varying_extra_column) {
  write_file("t.csv", "id,label,scale,dimension,birth,death\n1,a,1,1,0,1\n1,a,2,1,0,5\n");
  check_load_fails("{type: table, path: t.csv}", {"column scale varies", "`where`"});
  check_near(load("{type: table, path: t.csv, where: {scale: 2}}").get_measure(0).coordinates,
             {0, 5});
  write_file("data/a/1.csv", "part,birth,death\nordinary,0,1\nrelative,0,5\n");
  check_load_fails("{type: files, path: data}", {"1.csv", "column part varies"});
}

BOOST_AUTO_TEST_CASE(table_notes_list_string_and_blank_columns) {
  write_file("t.csv", "id,label,x,comment,site\n1,a,0.5,,north\n2,b,1.5,,south\n");
  const LoadedDataset loaded = load("{type: table, path: t.csv}");
  BOOST_TEST(loaded.get_axes() == StringVector{"x"});
  check_contains(loaded.dataset.notes.at(0), {"comment, site"});
}

BOOST_AUTO_TEST_CASE(table_drops_zero_weight_points) {
  write_file("t.csv", "id,label,x,w\n1,a,0.5,2\n1,a,9,0\n1,a,1.5,2\n");
  check_near(load("{type: table, path: t.csv, weight: w}").get_measure(0).coordinates, {0.5, 1.5});
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace ballast::testing
