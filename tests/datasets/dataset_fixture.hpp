#pragma once

#include <ballast/config/yaml.hpp>
#include <ballast/datasets/datasets.hpp>

#include "support/support.hpp"

#include <fmt/core.h>

#include <numeric>

namespace ballast::testing {

/// A dataset with all its items in memory.
struct LoadedDataset {
  Dataset dataset;
  std::vector<Item> items;

  explicit LoadedDataset(Dataset source) : dataset(std::move(source)) {
    std::vector<size_t> indices(dataset.items.size());
    std::ranges::iota(indices, 0);
    const ItemLoader load_item = dataset.make_loader(indices);
    for (const size_t index : indices) items.push_back(load_item(index));
  }

  /// Returns `field` of every item, separated by spaces.
  [[nodiscard]] std::string join_field(std::string ItemMetadata::* field) const {
    std::string text;
    for (const ItemMetadata& item : dataset.items) text += item.*field + ' ';
    return text.substr(0, text.size() - 1);
  }
  [[nodiscard]] const StringVector& get_axes() const { return dataset.channels.at(0).axes; }
  [[nodiscard]] const Measure& get_measure(size_t index) const {
    return items.at(index).get(dataset.channels.at(0).name);
  }
};

inline Channel make_homology_channel(size_t dimension, const std::string& unit = "") {
  Channel channel = make_diagram_channel("H" + std::to_string(dimension), unit);
  channel.homology_dimension = dimension;
  return channel;
}

inline ConfigNode parse_dataset_config(const std::string& yaml) {
  return get_dataset_types().resolve(parse_yaml(yaml, "test.yaml"));
}

inline LoadedDataset load_dataset(const std::filesystem::path& data_directory,
                                  const std::string& yaml, std::uint64_t seed = 1) {
  return LoadedDataset(
      make_dataset(parse_dataset_config(yaml), {.seed = Seed(seed), .data_dir = data_directory}));
}

inline LoadedDataset load_real_dataset(const std::string& yaml) {
  return load_dataset(get_real_data_path(""), yaml);
}

/// A fixture with an empty temporary data directory.
struct DatasetFixture : TemporaryDirectory {
  [[nodiscard]] LoadedDataset load(const std::string& yaml, std::uint64_t seed = 1) const {
    return load_dataset(get_path(), yaml, seed);
  }
  /// Loads the file or directory `name` as prediction data for a model trained on the dataset
  /// config `yaml`.
  [[nodiscard]] LoadedDataset load_for_prediction(const std::string& yaml,
                                                  const std::string& name) const {
    const Dataset training_dataset = load(yaml).dataset;
    return LoadedDataset(make_prediction_dataset(parse_dataset_config(yaml),
                                                 training_dataset.input_schema,
                                                 training_dataset.channels, get_path() / name));
  }
  void check_load_fails(const std::string& yaml,
                        std::initializer_list<std::string_view> expected_substrings) const {
    check_throws_input_error([&] { std::ignore = load(yaml); }, expected_substrings);
  }
};

}  // namespace ballast::testing
