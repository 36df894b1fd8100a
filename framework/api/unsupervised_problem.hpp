#pragma once

#include <ballast/analysis/inputs.hpp>
#include <ballast/api/sample_source.hpp>

#include <fmt/core.h>

// What the API's analyses and transformers share. Not a part of the API.
namespace ballast {

using YamlValues = std::initializer_list<std::pair<const char*, std::string>>;

/// Returns `value` as YAML; an empty string, which selects the default, if it is unset.
template <class Number>
std::string format_option(const std::optional<Number>& value) {
  return value ? fmt::format("{}", *value) : "";
}

/// Constructs `Settings`, and throws its error on all ranks. Collective.
template <class Settings, class... Arguments>
std::unique_ptr<const Settings> make_settings(const Context& context,
                                              const Arguments&... arguments) {
  std::unique_ptr<const Settings> settings;
  context.communicator.run_and_sync_errors(
      [&] { settings = std::make_unique<Settings>(arguments...); });
  return settings;
}

/// The engine's inputs for a call of the API.
struct UnsupervisedProblem {
  ItemSource source;  ///< refers to the sample
  ConfigNode config;  ///< resolved; includes the section `dataset`
  std::shared_ptr<const Pipeline> pipeline;

  /// `declarations` declares the keys of `values` other than `pipeline`. A key `first_stage_index`
  /// has the meaning of that in TransformerOptions. Collective.
  UnsupervisedProblem(const Communicator& communicator, const Sample& sample,
                      const std::string& mass, std::uint64_t seed, YamlValues values,
                      const Options& declarations);

  /// Runs the whole pipeline on all items. The result owns them. Collective.
  [[nodiscard]] FittedItems compute_items(const Context& context) const;
};

/// A fitted pipeline, with what is needed to apply it to a Sample and to store it.
struct FittedPipeline {
  ConfigNode config;  ///< resolved; also holds the options of the enclosing transformer
  Channels input_channels;
  std::shared_ptr<const Pipeline> pipeline;
  DataTree state;

  static FittedPipeline from_problem(const UnsupervisedProblem& problem, DataTree state);
  /// Throws an InputError unless `tree` is from `to_tree(type)`. `declarations` is as in
  /// UnsupervisedProblem.
  static FittedPipeline from_tree(const DataTree& tree, const std::string& type,
                                  const Options& declarations);
  [[nodiscard]] DataTree to_tree(const std::string& type) const;

  /// The part of the pipeline that `for_each_output` runs.
  enum class Phases { cached, all };
  /// Calls `callback` in parallel with the index of each local entry of `sample`, and the entry
  /// after `phases`. Collective.
  void for_each_output(const Context& context, const Sample& sample, Phases phases,
                       const std::function<void(size_t index, Item&)>& callback) const;
};

}  // namespace ballast
