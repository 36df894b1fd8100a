#pragma once

#include <ballast/statistics/pairwise.hpp>
#include <ballast/statistics/relabellings.hpp>

// Permutation tests that two or more classes have the same distribution, or that objects are
// independent of a numeric label. They are collective, and partition the permutations or the matrix
// rows among the ranks. Row i of a matrix, or object i, corresponds to labelled item i.
namespace ballast {

/// The relative tolerance for ties. Rounding depends on the summation order, and a missed tie makes
/// the p-value too small.
inline constexpr double tie_tolerance = 1e-12;

/// The number of labellings that are evaluated in one pass over a pairwise matrix.
inline constexpr size_t labelling_batch_size = 32;

struct TestResult {
  double statistic = 0;
  /// The fraction of `null_distribution` that is >= `statistic`, ties included.
  double p_value = 1;
  DoubleVector null_distribution;  ///< The statistic under each labelling.
};

/// Runs a permutation test on any statistic that increases when the classes differ. `magnitude` is
/// the scale of the statistic's terms; values within `tie_tolerance * magnitude` count as ties.
TestResult permutation_test(const Communicator& communicator, const Relabellings& relabellings,
                            const std::function<double(const Labelling&)>& compute_statistic,
                            double magnitude, const ProgressCallback& on_progress = {});

/// The statistic is the distance between the class means or, with more than two classes, the square
/// root of the sum of squared distances over class pairs. It needs only the scalar products in
/// `gram`. For ordinal labels it is the square root of the Hilbert-Schmidt independence criterion,
/// with the distance kernel on the label ranks.
TestResult test_means(const Relabellings& relabellings, const DistributedMatrix& gram,
                      const ProgressCallback& on_progress = {});

/// The test for objects without a mean. The statistic is Szekely and Rizzo's energy distance (twice
/// the mean between-class distance minus both mean within-class distances), summed over class
/// pairs. For ordinal labels it is the squared distance covariance. An infinite distance is
/// replaced by twice the maximum finite one.
TestResult test_energy(const Relabellings& relabellings, DistributedMatrix distances,
                       const ProgressCallback& on_progress = {});

/// Returns the maximum magnitude of the finite entries of `matrix`.
double find_max_finite_magnitude(const DistributedMatrix& matrix);

/// Replaces each infinite distance by twice the maximum finite one.
void cap_infinite_distances(DistributedMatrix& distances);

/// Returns `result` with its p-value; `magnitude` is as in `permutation_test`. Throws an InputError
/// if a statistic is not finite.
TestResult add_p_value(const Communicator& communicator, TestResult result, double magnitude);

/// Replaces the statistic and the null distribution of `result` by their square roots.
TestResult apply_square_root(TestResult result);

/// Tests the statistic of `test_means` under any distance, by averaging the classes of each
/// labelling. `objects` must be replicated on all ranks, and the labels must be nominal.
template <class T>
  requires Averageable<T> && HasDistance<T>
TestResult test_averages(const Communicator& communicator, const Relabellings& relabellings,
                         const std::vector<T>& objects, double p,
                         const ProgressCallback& on_progress = {}) {
  const auto compute_sum_of_squares = [&](const Labelling& labelling) {
    std::vector<std::vector<const T*>> objects_by_class(relabellings.get_class_count());
    for (size_t i = 0; i < objects.size(); ++i)
      objects_by_class[labelling[i]].push_back(&objects[i]);
    std::vector<T> means;
    double sum = 0;
    for (const auto& class_objects : objects_by_class) {
      T mean = T::average(class_objects);
      for (const T& other_mean : means) {
        const double distance = mean.distance(other_mean, p);
        sum += distance * distance;
      }
      means.push_back(std::move(mean));
    }
    return sum;
  };
  double max_distance = 0;
  communicator.run_and_sync_errors([&] {
    for (const T& object : objects) {
      throw_if_stop_requested();
      max_distance = std::max<double>(max_distance, object.distance(objects[0], p));
    }
  });
  return apply_square_root(permutation_test(communicator, relabellings, compute_sum_of_squares,
                                            max_distance * max_distance, on_progress));
}

/// Runs the first of `test_means`, `test_averages` and `test_energy` that `T` supports. Pass
/// `capabilities` for a type whose capabilities are known only at run time.
template <HasDistance T>
TestResult permutation_test(const Communicator& communicator, const Relabellings& relabellings,
                            const Sequence<T>& objects, double p,
                            Capabilities capabilities = Capabilities::from_type<T>(),
                            const ProgressCallback& on_progress = {}) {
  const auto on_object_progress = scale_progress(on_progress, 0, 0.5);
  const auto on_permutation_progress = scale_progress(on_progress, 0.5, 1);
  if constexpr (HasScalarProduct<T>) {
    if (capabilities.has_scalar_product && p == 2) {
      return test_means(relabellings,
                        compute_gram_matrix<T>(communicator, objects, nullptr, on_object_progress),
                        on_permutation_progress);
    }
  }
  if constexpr (Averageable<T>) {
    if (capabilities.has_average && !relabellings.is_ordinal()) {
      std::vector<T> all_objects;
      const size_t block_size =
          PairwiseComputation::compute_column_block_size(communicator, objects.size);
      while (all_objects.size() < objects.size) {
        std::ranges::move(
            objects.fetch_elements(
                communicator,
                {all_objects.size(), std::min(all_objects.size() + block_size, objects.size)}),
            std::back_inserter(all_objects));
        if (on_object_progress)
          on_object_progress(divide_as_double(all_objects.size(), objects.size));
      }
      return test_averages(communicator, relabellings, all_objects, p, on_permutation_progress);
    }
  }
  return test_energy(
      relabellings,
      compute_distance_matrix<T>(communicator, objects, p, nullptr, on_object_progress),
      on_permutation_progress);
}

}  // namespace ballast
