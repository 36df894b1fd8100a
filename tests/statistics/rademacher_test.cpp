#include <ballast/measure/transforms.hpp>
#include <ballast/statistics/metrics.hpp>
#include <ballast/statistics/rademacher.hpp>

#include "topology/checks.hpp"

#include <set>

using namespace ballast;
using namespace ballast::testing;

namespace {

// Computes the Rademacher complexity from its definition, over all sign vectors and `mass_vectors`.
double compute_exact_complexity(const std::set<DoubleVector>& mass_vectors, size_t item_count) {
  double total = 0;
  for (size_t bits = 0; bits < size_t{1} << item_count; ++bits) {
    double max_correlation = 0;
    for (const DoubleVector& masses : mass_vectors) {
      double sum = 0;
      for (size_t i = 0; i < item_count; ++i) sum += (bits >> i & 1) == 1 ? masses[i] : -masses[i];
      max_correlation = std::max(max_correlation, std::abs(sum));
    }
    total += max_correlation;
  }
  return divide_as_double(total, item_count << item_count);
}

std::set<DoubleVector> enumerate_ball_masses(std::span<const Measure> measures,
                                             const Measure& centres) {
  Measure pooled_points{centres.dimension};
  for (const Measure& measure : measures) append_points(pooled_points, measure);
  std::set<DoubleVector> mass_vectors;
  for (size_t c = 0; c < centres.size(); ++c) {
    for (size_t boundary_index = 0; boundary_index < pooled_points.size(); ++boundary_index) {
      const double squared_radius =
          compute_squared_distance(pooled_points.get_point(boundary_index), centres.get_point(c));
      DoubleVector masses;
      for (const Measure& measure : measures) {
        double& mass = masses.emplace_back();
        for (size_t i = 0; i < measure.size(); ++i) {
          const double distance =
              compute_squared_distance(measure.get_point(i), centres.get_point(c));
          if (distance <= squared_radius && distance < infinity) mass += measure.weights[i];
        }
      }
      mass_vectors.insert(masses);
    }
  }
  return mass_vectors;
}

// For points in general position, every subset that a disc realises is also realised by a disc
// centred near a circumcentre, in one of the six sectors between the bisectors that meet there.
Measure enumerate_disc_centres(const Measure& cloud) {
  Measure centres{2};
  const auto add_perturbed_circumcentres = [&](const DoubleVector& a, const DoubleVector& b,
                                               const DoubleVector& c) {
    const double determinant = (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);
    for (const double perturbation_b : {-2e-9, 1e-9, 3e-9}) {
      for (const double perturbation_c : {-3e-9, -1e-9, 2e-9}) {
        const double offset_b = compute_squared_distance(a, b) / 2 + perturbation_b;
        const double offset_c = compute_squared_distance(a, c) / 2 + perturbation_c;
        centres.add({a[0] + (offset_b * (c[1] - a[1]) - offset_c * (b[1] - a[1])) / determinant,
                     a[1] + (offset_c * (b[0] - a[0]) - offset_b * (c[0] - a[0])) / determinant});
      }
    }
  };
  const auto get_point = [&](size_t i) {
    return DoubleVector{cloud.get_point(i)[0], cloud.get_point(i)[1]};
  };
  for (size_t a = 0; a < cloud.size(); ++a) {
    for (size_t b = 0; b < a; ++b) {
      for (size_t c = 0; c < b; ++c)
        add_perturbed_circumcentres(get_point(a), get_point(b), get_point(c));
    }
  }
  return centres;
}

MeanAndStddev estimate_complexity(std::span<const Measure> measures, const Measure& centres,
                                  const Matrix& signs) {
  return compute_mean_and_stddev(
      compute_max_ball_correlations(Communicator::world(), measures, centres, signs));
}

}  // namespace

BOOST_AUTO_TEST_CASE(rademacher_complexity_matches_full_enumeration) {
  Random random{Seed(100)};
  for (size_t item_count = 1; item_count <= 12; ++item_count) {
    // On a lattice, so that distances tie.
    std::vector<Measure> measures;
    for (size_t i = 0; i < item_count; ++i) {
      measures.push_back(make_lattice_cloud(random, random.uniform_index(4), 2, 4));
      for (double& weight : measures.back().weights) weight = random.uniform(0, 3);
    }
    measures[0].add({0, infinity});
    const Measure centres = make_lattice_cloud(random, 8, 2, 4);
    const double exact =
        compute_exact_complexity(enumerate_ball_masses(measures, centres), item_count);
    BOOST_TEST(is_near(estimate_complexity(measures, centres, enumerate_signs(item_count)).mean,
                       exact, 1e-12));
    const auto monte_carlo_estimate =
        estimate_complexity(measures, centres, sample_signs(item_count, 2500, Seed(item_count)));
    BOOST_TEST(
        is_near(monte_carlo_estimate.mean, exact, 4 * monte_carlo_estimate.stddev / 50 + 1e-12));
  }
}

BOOST_AUTO_TEST_CASE(sample_perturbed_centres_approximates_complexity_of_all_discs) {
  Random random{Seed(101)};
  const Measure cloud = make_random_cloud(random, 12, 2);
  std::vector<Measure> measures(cloud.size(), Measure{2});
  for (size_t i = 0; i < cloud.size(); ++i) measures[i].add(cloud.get_point(i));
  const std::set<DoubleVector> discs =
      enumerate_ball_masses(measures, enumerate_disc_centres(cloud));
  BOOST_TEST(discs.size() == 12U + 66U + 220U);  // Cover's count, minus the empty set.
  const double exact = compute_exact_complexity(discs, 12);
  const double actual = estimate_complexity(measures, sample_perturbed_centres(cloud, 500, Seed(1)),
                                            enumerate_signs(12))
                            .mean;
  BOOST_TEST_MESSAGE(actual << " of " << exact);
  BOOST_TEST(actual <= exact + 1e-12);
  BOOST_TEST(actual > 0.97 * exact);
}
