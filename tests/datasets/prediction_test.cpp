#include "dataset_fixture.hpp"

namespace ballast::testing {
namespace {

BOOST_FIXTURE_TEST_SUITE(table_prediction, DatasetFixture)

BOOST_AUTO_TEST_CASE(prediction_matches_columns_by_name) {
  write_file("old.csv", "id,label,x,y\na,1,1.5,2\na,1,-0.5,4\nb,0,5,6\n");
  const std::string config = "{type: table, path: old.csv, mass: count}";
  const LoadedDataset training_data = load(config);
  write_file("new.csv", "Y,id,x\n2,a,1.5\n4,a,-0.5\n6,b,5\n");
  BOOST_CHECK(load_for_prediction(config, "new.csv").items == training_data.items);
  BOOST_CHECK(load_for_prediction("{type: orbits, per_class: 1, mass: count}", "new.csv").items ==
              training_data.items);
  write_file("new.csv", "x,y\n5,6\n");
  BOOST_CHECK(load_for_prediction(config, "new.csv").items.at(0) == training_data.items[1]);
  write_file("directory/b.csv", "x,y\n5,6\n");
  BOOST_CHECK(load_for_prediction(config, "directory").items.at(0) == training_data.items[1]);
  write_file("new.csv", "id,x,z\na,1,2\n");
  check_throws_input_error([&] { std::ignore = load_for_prediction(config, "new.csv"); },
                           {"new.csv", "missing y", "unexpected z"});
}

BOOST_AUTO_TEST_CASE(prediction_applies_id_and_where_options) {
  write_file("old.csv", "who,tube,note,x\na,p,m,1\na,q,n,2\n");
  const std::string training_config = "{type: table, path: old.csv, id: who, ignore: [note]";
  const auto load_coordinates = [&](const std::string& options, const std::string& text) {
    write_file("new.csv", text);
    return load_for_prediction(training_config + options + "}", "new.csv")
        .get_measure(0)
        .coordinates;
  };
  const std::string where_option = ", where: {tube: p}";
  BOOST_TEST(load_coordinates("", ",site,note,x\n0,u,m,1\n1,u,n,2\n") == (DoubleVector{1, 2}));
  check_throws_input_error([&] { load_coordinates("", "patient,x\na,1\na,1\nb,2\n"); },
                           {"new.csv:4", "no column 'who'", "patient varies"});
  BOOST_TEST(load_coordinates(where_option, "tube,x\np,1\nq,2\n") == DoubleVector{1});
  BOOST_TEST(load_coordinates(where_option, "x\n1\n2\n") == (DoubleVector{1, 2}));
  for (const char* text : {"who,x\na,1\n", "vial,x\nq,1\n"}) {
    check_throws_input_error([&] { load_coordinates(where_option, text); },
                             {"new.csv", "'tube'", "`where`"});
  }
}

BOOST_AUTO_TEST_CASE(prediction_without_id_column_rejects_varying_unused_column) {
  write_file("old.csv", "who,site,event,x\n1,5,1,1\n1,5,2,2\n2,6,1,3\n");
  const auto load_ids = [&](const std::string& options, const std::string& text) {
    write_file("new.csv", text);
    return load_for_prediction("{type: table, path: old.csv, " + options + "}", "new.csv")
        .join_field(&ItemMetadata::id);
  };
  for (const char* options : {"id: who, columns: [x]", "id: 1, columns: [4], ignore: [site]"}) {
    BOOST_TEST(load_ids(options, "x,event,site\n1,1,5\n2,2,5\n") == "new.csv");
    BOOST_TEST(load_ids(options, "x,who\n1,8\n2,9\n") == "8 9");
    check_throws_input_error([&] { load_ids(options, "patient,x\n1,1\n2,2\n"); },
                             {"'who'", "patient varies"});
    check_throws_input_error([&] { load_ids(options, "site,x\n5,1\n6,2\n"); },
                             {"'who'", "site varies"});
  }
}

BOOST_AUTO_TEST_CASE(prediction_reads_directory_with_training_table_options) {
  write_file("old.csv", "id,tube,x\na,p,1\na,q,2\n");
  const std::string training_config = "{type: table, path: old.csv, where: {tube: p}, mass: count}";
  write_file("new/1.csv", "tube,x\np,3\nq,4\n");
  write_file("new/2.csv", "id,tube,x\nu,p,5\nv,q,6\nv,p,7\n");
  write_file("new/3.csv", "8\n");
  write_file("new/4.csv", "x\n");
  const LoadedDataset data = load_for_prediction(training_config, "new");
  BOOST_TEST(data.join_field(&ItemMetadata::id) == "1.csv u v 3.csv 4.csv");
  const std::vector<DoubleVector> expected{{3}, {5}, {7}, {8}, {}};
  for (size_t i = 0; i < expected.size(); ++i)
    BOOST_TEST(data.get_measure(i).coordinates == expected[i]);
  write_file("new/4.csv", "vial,x\nq,1\n");
  check_throws_input_error([&] { std::ignore = load_for_prediction(training_config, "new"); },
                           {"4.csv", "`where`"});
  write_file("new/4.csv", "id,tube,x\nu,p,1\n");
  check_throws_input_error([&] { std::ignore = load_for_prediction(training_config, "new"); },
                           {"4.csv", "'u'", "2.csv"});
}

// Column positions refer to the training table, which has columns that coordinates-only files lack.
BOOST_AUTO_TEST_CASE(prediction_ignores_column_positions_for_coordinates_only_files) {
  write_file("old.csv", "a,1.5,2.5\n");
  write_file("bare/1.csv", "3.5,4.5\n");
  BOOST_TEST(load_for_prediction("{type: table, path: old.csv, id: 1, columns: [2, 3]}", "bare")
                 .get_measure(0)
                 .coordinates == (DoubleVector{3.5, 4.5}));
}

BOOST_AUTO_TEST_CASE(prediction_allows_missing_positional_label_column) {
  const auto check_label_is_optional = [&](const std::string& options, const char* labelled_table,
                                           const char* unlabelled_table) {
    write_file("old.csv", labelled_table);
    write_file("new.csv", unlabelled_table);
    const std::string training_config = "{type: table, path: old.csv, " + options + "}";
    BOOST_TEST_CONTEXT(options) {
      const LoadedDataset data = load_for_prediction(training_config, "new.csv");
      BOOST_CHECK(data.items == load(training_config).items);
      BOOST_TEST(data.join_field(&ItemMetadata::id) == "a");
      BOOST_TEST(data.join_field(&ItemMetadata::label) == "");
      BOOST_TEST(load_for_prediction(training_config, "old.csv").join_field(&ItemMetadata::label) ==
                 "7");
    }
  };
  check_label_is_optional("id: 2, label: 1", "7,a,2,3\n", "a,2,3\n");
  check_label_is_optional("id: 1, label: -1", "a,text,2,3,7\n", "a,text,2,3\n");
  check_label_is_optional("id: 1, label: -1", "who,u,v,class\na,2,3,7\n", "who,u,v\na,2,3\n");
  check_label_is_optional("id: 1, label: -1, columns: [2, 3]", "a,2,3,7\n", "a,2,3\n");
  check_label_is_optional("id: 1, label: -1, kind: diagram", "a,1,2,3,7\n", "a,1,2,3\n");
  check_label_is_optional("id: -5, label: 2, weight: 3, where: {4: 1, 2: 7}",
                          "a,7,2,1,3\na,7,2,0,4\n", "a,2,1,3\na,2,0,4\n");
  check_label_is_optional("id: 1, label: -1", "a,2,3,7\n", "a,2,3\n");
  for (const char* text : {"a,2\n", "a,2,3,4,7\n"}) {
    write_file("new.csv", text);
    check_throws_input_error(
        [&] {
          std::ignore =
              load_for_prediction("{type: table, path: old.csv, id: 1, label: -1}", "new.csv");
        },
        {"new.csv", "the model's 2 coordinates", "with or without the label"});
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace ballast::testing
