#include "dataset_fixture.hpp"
#include "fcs_writer.hpp"

namespace ballast::testing {
namespace {

struct FcsFixture : DatasetFixture {
  [[nodiscard]] LoadedDataset load_bytes(const std::string& bytes,
                                         const std::string& options = "") const {
    write_file("data/a/1.fcs", bytes);
    return load("{type: files, path: data" + options + "}");
  }
  [[nodiscard]] DoubleVector load_values(const FcsWriter& file,
                                         const std::string& options = "") const {
    return load_bytes(file.get_bytes(), options).get_measure(0).coordinates;
  }
};

// 50% spillover from detector A into detector B.
const std::string spillover = "$SPILLOVER/2,A,B,1,0.5,0,1/";

std::string replace_header_offset(std::string bytes, size_t position, size_t value) {
  return bytes.replace(position, 8, fmt::format("{:8}", value));
}

std::string chain_data_sets(FcsWriter first, const FcsWriter& second) {
  first.keywords = "$NEXTDATA/00000/";
  first.keywords = fmt::format("$NEXTDATA/{:05}/", first.get_bytes().size());
  return first.get_bytes() + second.get_bytes();
}

BOOST_FIXTURE_TEST_SUITE(fcs, FcsFixture)

BOOST_AUTO_TEST_CASE(spillover_matrix_is_applied_by_default) {
  const FcsWriter file{{"A", "B"}, {100, 70}, spillover};
  check_near(load_values(file), {100, 20});
  check_near(load_values(file, ", scaling: linear"), {100, 70});
}

BOOST_AUTO_TEST_CASE(prediction_drops_parameters_that_model_lacks) {
  write_file("data/a/1.fcs", FcsWriter{{"A", "B"}, {1, 2}}.get_bytes());
  write_file("new.fcs", FcsWriter{{"B", "W", "A"}, {3, 4, 5}}.get_bytes());
  const LoadedDataset data = load_for_prediction("{type: files, path: data}", "new.fcs");
  check_near(data.get_measure(0).coordinates, {5, 3});
  check_contains(data.dataset.notes.at(0), {"dropped", "W"});
}

BOOST_AUTO_TEST_CASE(compensated_or_transformed_values_are_not_compensated_again) {
  check_near(load_values({{"Comp-A", "Comp-B"}, {100, 20}, spillover}), {100, 20});
  check_near(load_values({{"A", "B"}, {3, 2}, spillover + "transformation/custom/"}), {3, 2});
}

BOOST_AUTO_TEST_CASE(fcs_rejects_cohort_with_partial_compensation) {
  write_file("data/a/1.fcs", FcsWriter{{"A", "B"}, {1, 2}, spillover}.get_bytes());
  write_file("data/b/2.fcs", FcsWriter{{"A", "B"}, {1, 2}}.get_bytes());
  check_load_fails("{type: files, path: data}",
                   {"1.fcs", "2.fcs", "only some files have a spillover"});
}

BOOST_AUTO_TEST_CASE(missing_detector_error_names_the_spillover_matrix) {
  write_file("data/a/1.fcs", FcsWriter{{"A", "C"}, {1, 2}, spillover}.get_bytes());
  check_load_fails("{type: files, path: data}",
                   {"spillover matrix ($SPILLOVER) names the detector 'B'"});
}

BOOST_AUTO_TEST_CASE(missing_detector_without_spillover_is_skipped) {
  check_near(load_values({{"A", "B"}, {100, 70}, "SPILL/3,A,C,B,1,0,0.5,0,1,0,0,0,1/"}), {100, 20});
}

BOOST_AUTO_TEST_CASE(log_amplifier_does_not_apply_to_floats) {
  check_near(load_values({{"A"}, {300}, "$P1E/4,1/"}), {300});
}

BOOST_AUTO_TEST_CASE(fcs_ignores_zero_gain) {
  check_near(load_values({{"A", "B"}, {30, 30}, "$P1G/0/$P2G/2/"}), {30, 15});
}

BOOST_AUTO_TEST_CASE(flowcore_keywords_control_gain_inversion) {
  check_near(load_values({{"A"}, {12}, "$P1G/4/transformation/custom/"}), {12});
  check_near(load_values({{"A"}, {12}, "$P1G/4/transformation/applied/"}), {3});
  check_near(
      load_values({{"A"}, {12}, "$P1G/4/transformation/applied/flowCore_fcsPnGtransform/x/"}),
      {12});
}

BOOST_AUTO_TEST_CASE(fcs_3_2_supports_per_parameter_data_types) {
  check_near(load_values({{"A", "B"}, {1.5, std::bit_cast<float>(77)}, "$P2DATATYPE/I/", "FCS3.2"}),
             {1.5, 77});
}

BOOST_AUTO_TEST_CASE(fcs_selects_offsets_consistent_with_event_count_and_file_size) {
  const FcsWriter file{{"A"}, {1, 2, 3}};
  const size_t data_begin = file.get_bytes().size() - 12;
  for (const size_t data_end : {data_begin, size_t{99'999'999}}) {
    check_near(load_bytes(replace_header_offset(file.get_bytes(), 34, data_end))
                   .get_measure(0)
                   .coordinates,
               {1, 2, 3});
  }
  check_near(load_values({{"A"}, {1, 2, 3}, "$BEGINDATA/900/$ENDDATA/911/"}), {1, 2, 3});
}

BOOST_AUTO_TEST_CASE(fcs_rejects_ambiguous_data_offsets) {
  write_file("data/a/1.fcs", FcsWriter{{"A"}, {1, 2, 3}, "$BEGINDATA/60/$ENDDATA/71/"}.get_bytes());
  check_load_fails("{type: files, path: data}", {"in the header", "60 in $BEGINDATA"});
}

BOOST_AUTO_TEST_CASE(fcs_with_multiple_data_sets_requires_data_set_option) {
  const std::string bytes = chain_data_sets({{"A"}, {1, 2}}, {{"A"}, {5, 6}});
  check_near(load_bytes(bytes, ", data_set: 2").get_measure(0).coordinates, {5, 6});
  check_near(load_bytes(bytes, ", data_set: 1").get_measure(0).coordinates, {1, 2});
  check_load_fails("{type: files, path: data}", {"2 data sets", "`data_set`"});
  check_load_fails("{type: files, path: data, data_set: 3}", {"`data_set` is 3"});
}

BOOST_AUTO_TEST_CASE(fcs_accepts_duplicate_data_set_in_another_version) {
  const std::string bytes = chain_data_sets({{"A"}, {1, 2}, "", "FCS2.0"}, {{"A"}, {16, 32}});
  check_near(load_bytes(bytes).get_measure(0).coordinates, {1, 2});
}

BOOST_AUTO_TEST_CASE(fcs_is_detected_without_extension) {
  write_file("data/a/tube.001", FcsWriter{{"A"}, {7}}.get_bytes());
  check_near(load("{type: files, path: data}").get_measure(0).coordinates, {7});
}

BOOST_AUTO_TEST_CASE(columns_selected_by_detector_ignore_marker_spelling) {
  write_file("data/a/1.fcs", FcsWriter{{"A", "B"}, {1, 2}, "$P1S/PD-1/$P2S/CD4/"}.get_bytes());
  write_file("data/a/2.fcs", FcsWriter{{"B", "A"}, {4, 3}, "$P2S/CD279/$P1S/cd4 PE/"}.get_bytes());
  const std::string config = "{type: files, path: data, columns: [A, B]}";
  BOOST_TEST(load(config).get_axes() == (StringVector{"PD-1", "CD4"}));
  check_near(load(config).get_measure(1).coordinates, {3, 4});
  check_near(load_for_prediction(config, "data/a/2.fcs").get_measure(0).coordinates, {3, 4});

  write_file("data/a/2.fcs", FcsWriter{{"A", "B"}, {3, 4}, "$P1S/PD-1/$P2S/CD8/"}.get_bytes());
  check_load_fails(config, {"detector B measures CD8, but CD4"});
}

BOOST_AUTO_TEST_CASE(instrument_channels_are_dropped_and_listed) {
  const FcsWriter file{{"TIME_LSW", "Event #", "Width", "Nd142Di"}, {1, 2, 3, 4}};
  const LoadedDataset loaded = load_bytes(file.get_bytes());
  BOOST_TEST(loaded.get_axes() == StringVector{"Nd142Di"});
  check_contains(loaded.dataset.notes.at(0), {"TIME_LSW, Event #, Width"});
  check_near(load_values(file, ", columns: [Width, Nd142Di]"), {3, 4});
  check_near(load_values({{"Width", "FL1"}, {3, 4}}), {3, 4});
}

BOOST_AUTO_TEST_CASE(auxiliary_channel_is_also_dropped_in_prediction) {
  Random random(Seed(1));
  for (int item = 0; item < 6; ++item) {
    FcsWriter file{{"P7", "FL1"}};
    for (int event = 0; event < 30; ++event) {
      file.values.push_back(static_cast<float>(event + random.uniform()));
      file.values.push_back(static_cast<float>(random.normal()));
    }
    write_file(fmt::format("data/a/{}.fcs", item), file.get_bytes());
  }
  BOOST_TEST(load("{type: files, path: data}").get_axes() == StringVector{"FL1"});
  BOOST_TEST(
      load_for_prediction("{type: files, path: data}", "data/a/0.fcs").get_measure(0).dimension ==
      1U);
}

BOOST_AUTO_TEST_CASE(marker_is_decoded_by_the_encoding_option) {
  const FcsWriter file{{"A", "B"}, {1, 2}, "$P2S/5 \xB5m/"};
  BOOST_TEST(load_bytes(file.get_bytes(), ", encoding: latin1").get_axes().at(1) == "5 µm");
  check_load_fails("{type: files, path: data}", {"1.fcs", "parameter 2", "`encoding`"});
  check_near(load_values(file, ", columns: [A]"), {1});
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace ballast::testing
