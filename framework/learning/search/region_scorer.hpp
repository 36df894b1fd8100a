#pragma once

#include <ballast/learning/search/glm.hpp>

#include <cmath>

namespace ballast {

/// The feature of a region. The square root stabilises the variance of a count.
inline float transform_mass(float mass) { return std::sqrt(mass); }

/// The features of candidate regions. Each rank holds all rows of its share of the columns.
struct CandidateColumns {
  size_t total_column_count = 0;
  size_t local_column_count = 0;
  std::vector<float> values;  ///< row-major

  /// `local_rows` holds all `column_count` features of this rank's items, row-major. Collective.
  static CandidateColumns from_rows(const Communicator& communicator, std::vector<float> local_rows,
                                    size_t column_count);
};

/// Properties of the measures in one channel under one weighting.
struct MassScale {
  double point_mass = 0;  ///< the mean over items of the mean mass of a point
  double total_mass = 0;  ///< the mean over items
};

struct CandidateScore {
  double gain = 0;           ///< in nats
  double mass_fraction = 0;  ///< the typical fraction of an item's mass that the region contains
};

/// Estimates how much a candidate feature would lower the loss of a Glm, by Rao's score test.
class RegionScorer {
 public:
  RegionScorer(Communicator communicator, const Glm& model);

  /// Returns the estimate for every column, on all ranks. It is lowered for masses that differ by
  /// only a few points, which a search over few items finds by chance, and slightly for regions
  /// that contain most of the mass, whose complement is easier to read. Collective.
  [[nodiscard]] std::vector<CandidateScore> score(const CandidateColumns& columns,
                                                  MassScale scale) const;

  [[nodiscard]] const GlmProblem& get_problem() const { return problem_; }
  /// Returns the number of multiplications for each item and candidate.
  [[nodiscard]] size_t get_cost() const { return linear_count_ + quadratic_count_; }

 private:
  void score_columns(const CandidateColumns& columns, size_t first_column, MassScale scale,
                     std::span<CandidateScore> scores) const;
  [[nodiscard]] CandidateScore score_column(const double* linear, const double* quadratic,
                                            double origin, MassScale scale) const;

  Communicator communicator_;
  const GlmProblem& problem_;
  size_t output_count_;
  size_t basis_size_;
  // A row for each training row. Linear: the weight, then each output's residual and basis.
  // Quadratic: the weight, then each output's curvature.
  size_t linear_count_;
  size_t quadratic_count_;
  std::vector<float> linear_factors_;
  std::vector<float> quadratic_factors_;
  DoubleVector curvature_sums_;
  DoubleVector residual_norms_;  // Pearson's chi-squared
};

}  // namespace ballast
