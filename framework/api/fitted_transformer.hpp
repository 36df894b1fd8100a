#pragma once

#include <ballast/api/sample.hpp>
#include <ballast/core/random.hpp>
#include <ballast/parallel/context.hpp>
#include <ballast/statistics/matrix.hpp>

namespace ballast {

class Pipeline;

/// The strings are the YAML values of the config keys of the same names.
struct TransformerOptions {
  std::string pipeline;        ///< empty for no stages
  std::string representation;  ///< must have fixed-length vectors; empty for none
  std::uint64_t seed = default_seed;
  std::string mass;  ///< the dataset option; empty selects its default
  /// If set, `pipeline` is the segment of a model's pipeline that starts at this index. It is
  /// seeded and fitted as in `FittedModel::fit`, and its output channels may be of any kind.
  std::optional<size_t> first_stage_index;
};

/// A transformer, and its output for the sample to which it was fitted.
template <class Transformer, class Output>
struct FitResult {
  Transformer transformer;
  Output output;
};

/// An immutable pipeline and optional representation, fitted without labels. Its methods are
/// thread-safe. Those that take a Context are collective, and return the output for this rank's
/// entries, in order.
class FittedTransformer {
 public:
  /// Fits what `experiment: represent` fits to the same items. If `options` has neither a fitted
  /// stage nor a representation, it only validates the items.
  static FittedTransformer fit(const Context& context, const Sample& sample,
                               const TransformerOptions& options = {});
  /// Equals `fit` and then `transform`, but runs the pipeline once.
  static FitResult<FittedTransformer, Sample> fit_transform(const Context& context,
                                                            const Sample& sample,
                                                            const TransformerOptions& options = {});
  /// Equals `fit` and then `vectorise`, but runs the pipeline once.
  static FitResult<FittedTransformer, Matrix> fit_vectorise(const Context& context,
                                                            const Sample& sample,
                                                            const TransformerOptions& options);
  static FittedTransformer from_tree(const DataTree& tree);
  /// Reads a file that `save` wrote, or the case `case_index` of the results.h5 of `experiment:
  /// represent`. `path` may be the directory of a model.h5 or a results.h5.
  static FittedTransformer load(const std::filesystem::path& path, size_t case_index = 0);

  /// Runs the pipeline. The result's `channels` are `get_output_channels`, and each entry has a
  /// value for each of them in `item`, and the metadata of its input.
  [[nodiscard]] Sample transform(const Context& context, const Sample& sample) const;
  /// Like `transform`, but returns `get_diagram_channels`: the (birth, death) diagrams of the input
  /// and of the filtrations before any later stage modifies them, as a run stores them under
  /// `diagrams`.
  [[nodiscard]] Sample compute_diagrams(const Context& context, const Sample& sample) const;
  /// Returns a row for each entry and a column for each of `get_feature_names`. Throws an
  /// InputError if there is no representation.
  [[nodiscard]] Matrix vectorise(const Context& context, const Sample& sample) const;
  /// Returns the row of one raw `item`, which a dataset has already validated and normalised.
  [[nodiscard]] DoubleVector vectorise_item(Item item, const std::string& id) const;

  /// Returns the resolved options, with the keys `seed`, `dataset` and `pipeline` of a model.
  [[nodiscard]] const ConfigNode& get_config() const;
  [[nodiscard]] const Pipeline& get_pipeline() const;
  [[nodiscard]] const DataTree& get_pipeline_state() const;
  /// Returns `Dataset::input_schema` of the training data.
  [[nodiscard]] const DataTree& get_input_schema() const;
  [[nodiscard]] const Channels& get_input_channels() const;
  [[nodiscard]] const Channels& get_output_channels() const;
  [[nodiscard]] Channels get_diagram_channels() const;
  /// Returns names such as "H1_0"; empty if there is no representation.
  [[nodiscard]] StringVector get_feature_names() const;

  /// Returns the options and the fitted state, for `from_tree`.
  [[nodiscard]] DataTree to_tree() const;
  /// Writes an HDF5 file atomically, for `load` and `ballast transform`.
  void save(const std::filesystem::path& file) const;

 private:
  struct State;

  explicit FittedTransformer(std::shared_ptr<const State> state) : state_(std::move(state)) {}

  std::shared_ptr<const State> state_;
};

}  // namespace ballast
