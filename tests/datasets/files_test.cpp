#include <ballast/core/error.hpp>

#include "dataset_fixture.hpp"
#include "sample_files.hpp"

#include <set>

namespace ballast::testing {
namespace {

struct CloudFilesFixture : DatasetFixture {
  static std::string make_list_config(const std::string& options = "") {
    return "{type: files, path: list.csv, " + options + "}";
  }

  CloudFilesFixture() {
    write_file("set/cat/a.csv", "u,v\n1,2\n");
    write_file("set/cat/b.csv", "V,u\n4,3\n6,5\n8,7\n");
    write_file("set/dog/c.csv", "u,v\n9,9\n");
  }
};

BOOST_FIXTURE_TEST_SUITE(files, CloudFilesFixture)

BOOST_AUTO_TEST_CASE(files_uses_subdirectories_as_classes) {
  for (const char* ignored_file :
       {"set/notes.txt", "set/cat/.DS_Store", "set/cat/README.md", "set/dog/Thumbs.db"}) {
    write_file(ignored_file, "no data");
  }
  const LoadedDataset data = load("{type: files, path: set}");
  BOOST_TEST(data.join_field(&ItemMetadata::id) == "cat/a.csv cat/b.csv dog/c.csv");
  BOOST_TEST(data.join_field(&ItemMetadata::label) == "cat cat dog");
  BOOST_TEST(data.get_measure(1).coordinates == (DoubleVector{3, 4, 5, 6, 7, 8}));
  BOOST_TEST(data.dataset.files.size() == 3);
}

BOOST_AUTO_TEST_CASE(files_reads_split_from_directory_name) {
  write_file("sides/Test/cat/a.csv", "1,2\n");
  const ItemMetadata item = load("{type: files, path: sides}").dataset.items.at(0);
  BOOST_CHECK(item.split == SplitAssignment::test && item.label == "cat");
}

BOOST_AUTO_TEST_CASE(files_notes_class_directory_that_contains_a_run) {
  for (const char* name : {"set/dog/.ballast", "set/dog/results.h5", "set/dog/summary.csv"})
    write_file(name, "");
  const StringVector notes = load("{type: files, path: set}").dataset.notes;
  BOOST_TEST_REQUIRE(notes.size() == 1U);
  check_contains(notes[0], {"set/dog: is skipped", "c.csv"});
}

BOOST_AUTO_TEST_CASE(files_skips_plain_output_directories_without_a_note) {
  for (const char* name : {"set/out/results.h5", "set/out/summary.csv", "set/out/predictions.csv",
                           "set/out/export/.ballast", "set/out/export/0/1.csv",
                           "set/export/.ballast", "set/export/0/1.csv"})
    write_file(name, "");
  BOOST_TEST(load("{type: files, path: set}").dataset.notes.empty());
}

BOOST_AUTO_TEST_CASE(files_rejects_group_column_for_directory) {
  check_load_fails("{type: files, path: set, group: subject}", {"group: requires a file list"});
}

BOOST_AUTO_TEST_CASE(files_rejects_mismatched_columns) {
  write_file("set/dog/d.csv", "u,w\n1,2\n");
  check_load_fails("{type: files, path: set}",
                   {"d.csv: the columns differ from those of", "a.csv", "missing v"});
}

BOOST_AUTO_TEST_CASE(files_pools_files_with_the_same_id) {
  write_file("list.csv",
             "File;ID;Label\nset\\cat\\a.csv;s;1,0\nset/dog/c.csv;t;NA\nset/cat/b.csv;s;1,0\n");
  const LoadedDataset data = load(make_list_config());
  BOOST_TEST(data.join_field(&ItemMetadata::id) == "s t");
  BOOST_TEST(data.join_field(&ItemMetadata::label) == "1 ");
  BOOST_CHECK(data.get_measure(0) == (Measure{2, {1, 2, 3, 4, 5, 6, 7, 8}, DoubleVector(4, 0.25)}));
  check_load_fails(make_list_config("kind: series"), {"item 's' has 2 files", "`group`"});

  write_file("new.csv", "file,id\nset/cat/a.csv,s\nset/cat/b.csv,s\n");
  BOOST_CHECK(load_for_prediction(make_list_config(), "new.csv").items ==
              std::vector{data.items[0]});
  BOOST_CHECK(load_for_prediction(make_list_config(), "set/dog/c.csv").items ==
              std::vector{data.items[1]});
}

BOOST_AUTO_TEST_CASE(files_prediction_requires_training_pooling) {
  const auto check_prediction_fails = [&](const std::string& options, const char* name,
                                          std::string_view expected_message) {
    check_throws_input_error(
        [&] { std::ignore = load_for_prediction(make_list_config(options), name); },
        {name, expected_message});
  };
  write_file("pooled.csv", "file,id\nset/cat/a.csv,s\nset/cat/b.csv,s\n");
  write_file("single.csv", "file,label\nset/cat/a.csv,a\nset/cat/b.csv,a\n");
  write_file("list.csv", "file,id,label\nset/cat/a.csv,s,a\nset/cat/b.csv,s,a\n");
  check_prediction_fails("", "single.csv", "no column 'id'");
  check_prediction_fails("id: 2", "single.csv", "no column 'id'");
  check_prediction_fails("", "set/cat", "provide a file list with that column");

  write_file("list.csv", "file,id,label\nset/cat/a.csv,s,a\nset/cat/b.csv,t,a\n");
  BOOST_TEST(load_for_prediction(make_list_config(), "single.csv").items.size() == 2);
  BOOST_TEST(load_for_prediction(make_list_config(), "set/cat").join_field(&ItemMetadata::id) ==
             "a.csv b.csv");
  write_file("list.csv", "file,label\nset/cat/a.csv,a\n");
  check_prediction_fails("", "pooled.csv", "trained on single files");

  write_file("list.csv", "set/cat/a.csv,a,s,p\n");
  write_file("short.csv", "set/cat/a.csv,s,p\n");
  check_prediction_fails("file: 1, label: 2, id: 3", "short.csv", "provide all 4 columns");
}

BOOST_AUTO_TEST_CASE(files_prediction_accepts_multi_item_table) {
  write_file("one.csv", "x\n1\n");
  write_file("list.csv", "file\none.csv\n");
  write_file("table.csv", "id,x\nu,1\nv,2\n");
  BOOST_TEST(load_for_prediction(make_list_config(), "table.csv").join_field(&ItemMetadata::id) ==
             "u v");
}

BOOST_AUTO_TEST_CASE(files_uses_class_subdirectories_as_subjects) {
  const auto make_config = [](const std::string& options) {
    return "{type: files, path: study, " + options + "}";
  };
  write_file("study/a/s/1.csv", "1\n");
  write_file("study/b/s/1.csv", "3\n");
  write_file("study/b/z.csv", "4\n");
  BOOST_TEST(load(make_config("")).items.size() == 3);
  write_file("study/a/s/2.csv", "2\n");
  check_load_fails(make_config(""), {"study/a/s", "`id: folder`", "`group: folder`", "`group: ~`"});
  BOOST_TEST(load(make_config("group: ~")).items.size() == 4);
  BOOST_TEST(load(make_config("group: folder")).join_field(&ItemMetadata::group) ==
             "s s s b/z.csv");
  BOOST_TEST(load_for_prediction(make_config("group: folder"), "study/a").items.size() == 2);

  const std::string pooled_config = make_config("id: folder");
  const LoadedDataset data = load(pooled_config);
  BOOST_TEST(data.join_field(&ItemMetadata::id) == "a/s b/s b/z.csv");
  BOOST_TEST(data.join_field(&ItemMetadata::label) == "a b b");
  BOOST_TEST(data.get_measure(0).coordinates == (DoubleVector{1, 2}));
  BOOST_CHECK(load_for_prediction(pooled_config, "study").items == data.items);
  for (const char* name : {"study/a", "study/a/s", "study/a/s/"}) {
    const LoadedDataset single_item = load_for_prediction(pooled_config, name);
    BOOST_CHECK(single_item.items == std::vector{data.items[0]});
    BOOST_TEST(single_item.join_field(&ItemMetadata::id) == "s");
    BOOST_TEST(single_item.join_field(&ItemMetadata::label) == "");
  }
  BOOST_TEST(load_for_prediction(pooled_config, "study/a/s/2.csv").get_measure(0).coordinates ==
             DoubleVector{2});

  write_file("study/a/s/later/3.csv", "5\n");
  BOOST_TEST(load(make_config("group: folder")).join_field(&ItemMetadata::group) ==
             "s s s s b/z.csv");
  check_load_fails(pooled_config, {"3.csv: is nested deeper"});
  check_load_fails("{type: files, path: set, group: folder}", {"class/subject/file"});
}

BOOST_AUTO_TEST_CASE(files_prediction_requires_id_and_where_columns) {
  write_file("list.csv", "file,who,tube,label\nset/cat/a.csv,s,1,a\nset/cat/b.csv,s,2,a\n");
  const std::string config = make_list_config("id: who, where: {tube: 1, label: a}");
  const auto load_list = [&](const std::string& header) {
    write_file("new.csv", header + "\nset/cat/a.csv,s,1\nset/cat/b.csv,s,2\n");
    return load_for_prediction(config, "new.csv");
  };
  BOOST_CHECK(load_list("file,who,tube").items == load(config).items);
  check_throws_input_error([&] { load_list("file,patient,tube"); }, {"new.csv", "'who'", "`id`"});
  check_throws_input_error([&] { load_list("file,who,number"); }, {"new.csv", "'tube'", "`where`"});
  BOOST_TEST(load_for_prediction(config, "set/cat/a.csv").items.size() == 1);
  BOOST_TEST(load_for_prediction(config, "set/cat").items.size() == 2);
}

BOOST_AUTO_TEST_CASE(file_list_expands_templates_of_filtered_rows) {
  write_file("t/007.csv", "1\n");
  write_file("t/008.csv", "2\n");
  write_file("list.csv", "n,tube,who,label\n7,1,s,a\n8.0,2,s,a\n9,3,s,a\n");
  const std::string template_options = "file: 't/{n:03}.csv', id: who, ";
  BOOST_TEST(
      load(make_list_config(template_options + "where: {tube: 2}")).get_measure(0).coordinates ==
      DoubleVector{2});
  const LoadedDataset tubes =
      load(make_list_config(template_options + "channel: tube, where: {tube: [1, 2]}"));
  BOOST_TEST(get_channel_names(tubes.dataset.channels) == (StringVector{"1", "2"}));
  BOOST_TEST(tubes.items.at(0).get("2").coordinates == DoubleVector{2});
  check_load_fails(make_list_config(template_options),
                   {"list.csv:4:", "009.csv is not found", "1 of the 3"});
  const std::string missing_data_config =
      make_list_config(template_options + "where: {tube: 3}, source: the archive");
  BOOST_CHECK_THROW(std::ignore = load(missing_data_config), MissingDataError);
  check_load_fails(missing_data_config, {"Data source: the archive"});
  check_load_fails(make_list_config("file: 't/{n:03}.csv', channel: tube, where: {tube: [1, 2]}"),
                   {"no file for the channel '2'"});
  check_load_fails(make_list_config(), {"list.csv", "there is no column 'file'"});
  write_file("list.csv", "t/007.csv,a\nt/008.csv,b\n");
  BOOST_TEST(load(make_list_config("file: 1, label: 2")).join_field(&ItemMetadata::label) == "a b");
  write_file("list.csv", "file,label\nt/007.csv,a\nt/../t/007.csv,b\n");
  check_load_fails(make_list_config(), {"list.csv:3:", "already listed in line 2"});
}

BOOST_AUTO_TEST_CASE(files_loads_dimension_without_bars_as_empty_diagram) {
  write_file("bars/a/1.pers", "0 0 1\n");
  write_file("bars/b/2.pers", "0 0 1\n1 2 3\n1 2 3\n");
  const std::string config = "{type: files, path: bars}";
  const LoadedDataset data = load(config);
  BOOST_TEST(get_channel_names(data.dataset.channels) == (StringVector{"H0", "H1"}));
  BOOST_CHECK(data.items[0].get("H1") == Measure{2});
  BOOST_TEST(data.items[1].get("H1").weights == DoubleVector{2});
  BOOST_CHECK(load_for_prediction(config, "bars/a/1.pers").items.at(0) == data.items[0]);
  BOOST_TEST(
      load("{type: files, path: bars, dimensions: 1, mass: fraction}").get_measure(1).weights ==
      DoubleVector{1});
  write_file("bare.pers", "0 1\n");
  check_throws_input_error([&] { std::ignore = load_for_prediction(config, "bare.pers"); },
                           {"needs the channel H0"});
  write_file("list.csv", "file,id\nbars/a/1.pers,s\nbars/b/2.pers,s\n");
  BOOST_CHECK(load(make_list_config()).items.at(0).get("H0") == (Measure{2, {0, 1}, {2}}));
}

BOOST_AUTO_TEST_CASE(files_matches_fcs_axes_by_marker) {
  const std::string panel = "$P1S/CD3/$P2S/CD4/";
  write_file("fcs/a/1.fcs", make_fcs_file(panel, to_bytes<float>({1, 2})));
  write_file("fcs/a/2.fcs",
             make_fcs_file("$P1N/FL2/$P1S/CD4/$P2N/FL1/$P2S/CD3/", to_bytes<float>({2, 1, 2, 1})));
  const std::string config = "{type: files, path: fcs}";
  BOOST_CHECK(load(config).get_measure(1) == (Measure{2, {1, 2, 1, 2}, {0.5, 0.5}}));
  const std::string other_panel_file = make_fcs_file("$P1S/CD3/$P2S/CD8/", to_bytes<float>({1, 2}));
  write_file("other.fcs", other_panel_file);
  check_throws_input_error([&] { std::ignore = load_for_prediction(config, "other.fcs"); },
                           {"other.fcs", "missing CD4", "unexpected CD8"});
  write_file("fcs/b/3.fcs", other_panel_file);
  check_load_fails(config, {"3.fcs: detector FL2 measures CD8, but CD4 in", "1.fcs"});
}

BOOST_AUTO_TEST_CASE(generated_dataset_model_accepts_files_for_prediction) {
  write_file("cloud.npy", make_npy_file("1, 2", to_bytes(DoubleVector{1, 2})));
  BOOST_TEST(
      load_for_prediction("{type: orbits, per_class: 1}", "cloud.npy").get_measure(0).coordinates ==
      (DoubleVector{1, 2}));
  check_throws_input_error(
      [&] { std::ignore = load_for_prediction("{type: torus, per_class: 1}", "cloud.npy"); },
      {"missing z"});
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_SUITE(real_data)

BOOST_AUTO_TEST_CASE(files_pools_crohn_replicates_by_subject) {
  const std::string config = "{type: files, path: cytometry/crohn/files.csv";
  check_throws_input_error([&] { load_real_dataset(config + "}"); },
                           {"column subject looks like a subject"});
  const LoadedDataset data = load_real_dataset(config + ", id: subject}");
  size_t event_count = 0;
  for (const Item& item : data.items) event_count += item.get("points").size();
  BOOST_TEST(data.items.size() == 95);
  BOOST_TEST(std::ranges::count(data.dataset.items, "CD", &ItemMetadata::label) == 29);
  BOOST_TEST(event_count == 963172);
}

BOOST_AUTO_TEST_CASE(file_list_supports_custom_column_names) {
  const LoadedDataset data = load_real_dataset(
      "{type: files, path: cytometry/aml-20/fcs_info.csv, file: fcsName, split: dataset}");
  BOOST_TEST(data.items.size() == 20);
  BOOST_CHECK(data.dataset.items[0].label == "aml" &&
              data.dataset.items[0].split == SplitAssignment::test);
  BOOST_TEST(data.get_axes().at(2) == "CD15-FITC");
  BOOST_TEST(data.get_measure(19).size() == 500);
}

BOOST_FIXTURE_TEST_CASE(file_list_selects_one_of_eight_aml_tubes, DatasetFixture) {
  write_file("list.csv", read_file(get_real_data_path("cytometry/aml-labels/AMLTraining.csv")));
  const std::string config = "{type: files, path: list.csv, file: '{FCSFileName:04}.FCS'";
  check_load_fails(config + "}", {"column SampleNumber looks like a subject"});
  for (int subject = 0; subject < 359; ++subject) {
    write_file(fmt::format("{:04}.FCS", 8 * subject + 4),
               make_fcs_file("", to_bytes<float>({1, 2})));
  }
  const LoadedDataset data = load(config + ", id: SampleNumber, where: {TubeNumber: 4}}");
  std::set<std::string> labels;
  for (const ItemMetadata& item : data.dataset.items) labels.insert(item.label);
  BOOST_TEST(data.items.size() == 359);
  BOOST_CHECK(labels == (std::set<std::string>{"", "aml", "normal"}));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace ballast::testing
