#pragma once

#include <ballast/analysis/declarations.hpp>
#include <ballast/analysis/results.hpp>
#include <ballast/api/sample.hpp>
#include <ballast/parallel/context.hpp>

// Statistical tests, distance matrices and class means of items in memory. Each function gives the
// results of an experiment. The options are that experiment's config keys (see
// `get_analysis_declaration`) and the dataset option `mass`. A string is a YAML value; an empty
// string or optional selects the config's default.
namespace ballast {

struct TestOptions {
  std::string pipeline;
  std::string representation;
  size_t permutations = default_permutation_count;
  std::uint64_t seed = default_seed;
  std::string label_type;
  std::string mass;
};

/// Tests whether the classes differ, as `experiment: permutation_test` does. Collective.
PermutationTestResult permutation_test(const Context& context, const Sample& sample,
                                       const TestOptions& options = {});

struct RegionTestOptions {
  std::string pipeline;
  std::optional<size_t> boxes;
  std::optional<size_t> balls;
  std::optional<double> level;
  size_t permutations = default_permutation_count;
  std::uint64_t seed = default_seed;
  std::string label_type;
  std::string mass;
  std::optional<size_t> search;
  std::optional<size_t> half_spaces;
  std::optional<size_t> filters;
  std::optional<double> excess;
  std::string categories;
  std::string category_axes;
};

/// Tests in which regions the classes' masses differ, as `experiment: region_test` does.
/// Collective.
RegionTestResult region_test(const Context& context, const Sample& sample,
                             const RegionTestOptions& options = {});

struct DistanceOptions {
  std::string pipeline;
  std::string distance;
  std::string kernel;
  std::string width;
  std::uint64_t seed = default_seed;
  std::string mass;
};

/// The matrices have a row for each of this rank's entries, and a column for each item of all
/// ranks.
struct DistanceResult {
  Matrix distances;
  std::optional<Matrix> gram;   ///< set if the option `kernel` is
  std::optional<double> width;  ///< of a gaussian or laplacian kernel
  double mean_distance = 0;     ///< over all ranks; without `against`, the diagonal is excluded
};

/// Computes the distances between the items of `sample`, as `experiment: distances` does. If
/// `against` is set (on all ranks), its items are the columns; the stages and the representation
/// are fitted to `sample` only. Collective.
DistanceResult compute_distances(const Context& context, const Sample& sample,
                                 const DistanceOptions& options = {},
                                 const Sample* against = nullptr);

struct ClassMeansOptions {
  std::string pipeline;
  std::string representation;
  std::optional<double> confidence;
  std::optional<size_t> resamples;
  std::uint64_t seed = default_seed;
  std::string label_type;
  std::string mass;
};

/// Computes each class's mean vector and confidence band, as `experiment: represent` does.
/// Collective.
ClassMeans compute_class_means(const Context& context, const Sample& sample,
                               const ClassMeansOptions& options = {});

}  // namespace ballast
