#include <ballast/api/stored_region_test.hpp>
#include <ballast/config/yaml.hpp>
#include <ballast/core/error.hpp>
#include <ballast/estimators/model_rules.hpp>
#include <ballast/formats/hdf5/tree_file.hpp>
#include <ballast/statistics/column_tests.hpp>

#include <algorithm>

namespace ballast {

StoredRegionTest::StoredRegionTest(ConfigNode case_config, const hdf5::Group& task_group)
    : config(std::move(case_config)),
      task(hdf5::read_tree(task_group)),
      space(deserialise_region_space(task.get_group("channels"))),
      regions(deserialise_regions(task.get_group("regions"), space.channels)),
      ranking(rank_by_significance(task.get_doubles("p_values", regions.size()),
                                   task.get_doubles("statistics", regions.size()))) {
  if (task.groups.contains("input")) {
    pipeline = std::make_unique<Pipeline>(make_stage_list_type().resolve(config["pipeline"]),
                                          deserialise_channels(task.get_group("input")),
                                          Seed(config["seed"].as_size()));
    formatters = make_rule_formatters(*pipeline, task.get_group("fitted"), space);
  }
  while (formatters.size() < space.channels.size())
    formatters.push_back(make_identity_formatter(space, formatters.size()));
}

StoredRegionTest::StoredRegionTest(const hdf5::Group& case_group)
    : StoredRegionTest(
          parse_yaml(DataTree{.attributes = case_group.read_attributes()}.get_string("config"),
                     "its config"),
          case_group.open_group("tasks/0")) {}

std::vector<Gate> StoredRegionTest::list_gates(size_t max_count) const {
  if (!pipeline || !task.groups.contains("reading"))
    throw InputError(
        "these results do not store their input channels, which Gating-ML requires; run the config "
        "again");
  const GateFormatter gate_formatter(
      make_stage_list_type().resolve(config["pipeline"]), *pipeline, task.get_group("fitted"),
      deserialise_channels(task.get_group("input")), task.get_group("reading"));
  std::vector<Gate> gates;
  for (const size_t r : std::span(ranking).first(std::min(max_count, ranking.size()))) {
    const RuleFormatter& formatter = formatters[regions[r].channel];
    gates.push_back(gate_formatter.format_gate(
        formatter.describe_region(formatter.to_printed(regions[r])), gates.size() + 1));
  }
  return gates;
}

}  // namespace ballast
