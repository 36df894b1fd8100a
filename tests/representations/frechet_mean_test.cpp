#include <ballast/core/summation.hpp>
#include <ballast/representations/frechet_mean.hpp>

#include "support/support.hpp"

#include <cmath>

using namespace ballast;
using namespace ballast::testing;

namespace {

// Returns the squared distances from `mean` to `barcodes`.
DoubleVector compute_frechet_terms(const Barcode& mean, Selection<Barcode> barcodes) {
  DoubleVector terms;
  for (const Barcode* barcode : barcodes)
    terms.push_back(std::pow(compute_wasserstein_distance(mean, *barcode, {2, 2}), 2));
  return terms;
}

Barcode make_frechet_operand(size_t bar_count, double max_birth, Random& random) {
  Measure diagram{2};
  diagram.add({random.uniform(), infinity});
  while (diagram.size() <= bar_count) {
    const double birth = random.uniform(0, max_birth);
    diagram.add({birth, birth + random.uniform()});
  }
  return Barcode(diagram);
}

}  // namespace

// The mean of two points of a geodesic space is their midpoint.
BOOST_AUTO_TEST_CASE(frechet_mean_of_two_diagrams_is_their_midpoint) {
  Random random(Seed(1));
  for (const double max_birth : {0.0, 1.0}) {
    const Barcode first = make_frechet_operand(60, max_birth, random);
    const Barcode second = make_frechet_operand(45, max_birth, random);
    const std::vector operands{&first, &second};
    const FrechetMeanEstimate mean = estimate_frechet_mean(operands, Seed(1));
    const DoubleVector expected(2, compute_frechet_terms(first, operands)[1] / 4);
    check_near(mean.squared_costs, expected, 1e-10);
    check_near(compute_frechet_terms(Barcode(mean.diagram), operands), expected, 1e-10);
  }
}

BOOST_AUTO_TEST_CASE(frechet_costs_approximate_distances_from_above) {
  Random random(Seed(2));
  for (const double max_birth : {0.0, 1.0}) {
    std::vector<Barcode> barcodes(6);
    std::vector<const Barcode*> operands;
    for (Barcode& barcode : barcodes) {
      barcode = make_frechet_operand(random.uniform_index(30), max_birth, random);
      operands.push_back(&barcode);
    }
    const FrechetMeanEstimate mean = estimate_frechet_mean(operands, Seed(1));
    const double energy = sum_sequentially(compute_frechet_terms(Barcode(mean.diagram), operands));
    BOOST_TEST(sum_sequentially(mean.squared_costs) >= energy - 1e-10);
    BOOST_TEST(sum_sequentially(mean.squared_costs) <= 1.001 * energy);
  }
}

BOOST_AUTO_TEST_CASE(frechet_mean_shortens_bar_that_other_diagrams_lack) {
  const Barcode bar(counting_measure(2, {0, 8}));
  const Barcode empty;
  const auto mean = estimate_frechet_mean(std::vector{&bar, &empty, &empty, &empty}, Seed(1));
  check_near(mean.diagram.coordinates, {3, 5});
}
