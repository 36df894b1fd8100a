#pragma once

#include <ballast/analysis/inputs.hpp>
#include <ballast/estimators/representations/representation_transformer.hpp>

namespace ballast {

struct DistanceSettings {
  RepresentationTransformer transformer;
  std::optional<Kernel::Type> kernel_type;
  std::optional<double> kernel_width;  ///< unset for the median heuristic
  Seed seed;

  DistanceSettings(const ConfigNode& config, const Pipeline& pipeline);
};

/// A second dataset, whose items are the columns of the matrices.
struct AgainstItems {
  const ItemSource* source;
  const Pipeline* pipeline;  ///< the same stages, built for the channels of `source`
  /// If true, every rank can `load` any range cheaply, and does so for each block of columns.
  /// Otherwise each rank keeps its local items in memory.
  bool is_streamed = false;
};

/// Throws an InputError at `against_option` unless what is fitted to the items of `pipeline`
/// applies to those of `against_pipeline`.
void check_against_channels(const ConfigNode& against_option, const Pipeline& pipeline,
                            const Pipeline& against_pipeline);

/// Receives the matrix "distances" or "gram", and may move from it if `is_last_use`. A callback
/// keeps a single matrix in memory at a time. It is called collectively.
using MatrixConsumer =
    std::function<void(const std::string& name, DistributedMatrix& matrix, bool is_last_use)>;

struct DistanceOutput {
  double mean_distance = 0;            ///< without `against`, the diagonal is excluded
  std::optional<double> kernel_width;  ///< of a gaussian or laplacian kernel
  DataTree pipeline_state;
  DataTree representation_state;
};

/// Computes the distances and, with a kernel, the Gram matrix between the items of `source` (rows)
/// and those of `against` or else `source` (columns). Collective.
DistanceOutput run_distances(const Context& context, const ItemSource& source,
                             const Pipeline& pipeline, const DistanceSettings& settings,
                             const std::optional<AgainstItems>& against,
                             const MatrixConsumer& consume_matrix);

}  // namespace ballast
