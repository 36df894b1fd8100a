#pragma once

#include <ballast/estimators/model.hpp>

#include "support/support.hpp"

namespace ballast::testing {

/// Single-channel items, replicated on every rank. Item i has class i % 2 unless `targets` is
/// modified.
struct LabelledData {
  using Generator = std::function<Measure(size_t index, Random& random)>;

  LabelledData(Channel input_channel, size_t item_count, std::uint64_t seed,
               const Generator& generate);

  /// Fits a model. `model_yaml` and `stages` are YAML strings. Collective.
  [[nodiscard]] Model fit_model(const std::string& model_yaml, const std::string& stages = "[]",
                                size_t rounded_rule_count = 0) const;
  /// Returns the accuracy of `model` after a save and load round trip. Requires finite scores.
  [[nodiscard]] double compute_accuracy(const Model& model) const;

  Channel channel;
  std::vector<Item> items;
  DoubleVector targets;
  std::function<void(double progress)> on_progress = [](double /*progress*/) {};
};

ConfigNode resolve_yaml(const std::string& text, const ValueType& type);

}  // namespace ballast::testing
