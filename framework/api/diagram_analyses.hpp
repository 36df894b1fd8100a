#pragma once

#include <ballast/analysis/unsupervised_results.hpp>
#include <ballast/api/sample.hpp>
#include <ballast/core/random.hpp>
#include <ballast/parallel/context.hpp>

// The analyses whose results are diagrams. Their options follow the conventions of analyses.hpp.
namespace ballast {

struct FrechetOptions {
  std::string pipeline;
  std::string restarts;
  std::uint64_t seed = default_seed;
  std::string label_type;
  std::string mass;
};

/// Computes each class's mean diagrams, as `experiment: frechet_mean` does. Collective.
FrechetMeans compute_frechet_means(const Context& context, const Sample& sample,
                                   const FrechetOptions& options = {});

struct BandOptions {
  std::string pipeline;
  std::optional<double> confidence;
  std::optional<size_t> resamples;
  std::string method;
  std::uint64_t seed = default_seed;
  std::string mass;
};

/// Separates signal from noise in the diagrams of each cloud, as `experiment: confidence_band`
/// does. Collective.
DiagramBands compute_diagram_bands(const Context& context, const Sample& sample,
                                   const BandOptions& options);

}  // namespace ballast
