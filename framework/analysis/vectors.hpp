#pragma once

#include <ballast/analysis/inputs.hpp>
#include <ballast/analysis/results.hpp>
#include <ballast/estimators/labels.hpp>
#include <ballast/estimators/representations/representation_transformer.hpp>

// The feature vectors of items, and their class means: the analysis `represent`.
namespace ballast {

/// A representation with fixed-length vectors.
class Vectoriser {
 public:
  /// `config` is resolved. Throws an InputError if its vectors have no fixed length.
  Vectoriser(ConfigNode config, const Channels& channels);

  [[nodiscard]] const RepresentationTransformer& get_transformer() const { return transformer_; }
  /// Returns the fitted state for the root `seed`. Collective.
  [[nodiscard]] DataTree fit(const DistributedItems& items, Seed seed) const;
  /// Returns a row for each of `items`. Collective.
  [[nodiscard]] DistributedMatrix compute_vectors(const DistributedItems& items,
                                                  const DataTree& state,
                                                  const ProgressCallback& on_progress) const;
  [[nodiscard]] size_t count_features(const DataTree& state) const;
  /// Returns CHANNEL_INDEX for each feature, or TYPE_INDEX if the representation mixes channels.
  [[nodiscard]] StringVector make_feature_names(const DataTree& state) const;

 private:
  ConfigNode config_;
  RepresentationTransformer transformer_;
};

/// Returns the classes whose means are computed: the terciles of a numeric label, or "all" if no
/// item has a label. Unlike in classification, there may be a single class.
Labels make_band_labels(const ConfigNode& config, std::vector<ItemMetadata> items);

struct RepresentSettings {
  Vectoriser vectoriser;
  Labels labels;
  double confidence;
  size_t resample_count;
  Seed seed;

  RepresentSettings(const ConfigNode& config, const Dataset& dataset, const Pipeline& pipeline);
};

struct RepresentOutput {
  DistributedMatrix vectors;
  ClassMeans class_means;
  FittedItems fitted;  ///< may refer to the source
  DataTree representation_state;
};

/// Computes the vector of each item, and each class's mean with a confidence band. Collective.
RepresentOutput run_represent(const Context& context, const ItemSource& source,
                              const Pipeline& pipeline, const RepresentSettings& settings);

/// Summary statistics of diagrams, which do not depend on a representation.
struct DiagramSummaries {
  StringVector names;
  DistributedMatrix values;  ///< one row per item, one column per name
};

/// Returns nullopt if `items` have no diagram channel. Collective.
std::optional<DiagramSummaries> compute_diagram_summaries(const Context& context,
                                                          const DistributedItems& items);

}  // namespace ballast
