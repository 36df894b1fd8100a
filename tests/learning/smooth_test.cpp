#include <ballast/learning/soft_rule_optimiser.hpp>

#include "learning/synthetic_dataset.hpp"
#include "support/support.hpp"

#include <cmath>
#include <numeric>

using namespace ballast;
using namespace ballast::testing;

namespace {

SoftMasses compute_soft_masses(std::span<const Item> items, const SoftBall& ball) {
  const CoordinateTransform transform{{0, 0}, 0.5};
  const PackedSoftBall packed(ball, transform);
  const size_t value_count = packed.get_value_count();
  SoftMasses masses{items.size(), value_count, DoubleVector(items.size() * value_count)};
  PackedPoints points;
  for (size_t i = 0; i < items.size(); ++i) {
    points.pack(items[i].get("points"), transform);
    packed.compute_mass_and_gradient(points, &masses.values[i * value_count]);
    BOOST_REQUIRE(packed.compute_mass(points) == masses(i, PackedSoftBall::mass_index));
  }
  return masses;
}

double compute_loss(const SoftRule& rule, std::span<const Item> items,
                    std::span<const int> labels) {
  const SoftMasses masses = compute_soft_masses(items, rule.ball);
  double sum = 0;
  for (size_t i = 0; i < items.size(); ++i) {
    const double margin = masses(i, PackedSoftBall::mass_index) - rule.threshold;
    sum += std::log1p(std::exp(-labels[i] * rule.slope * margin));
  }
  return divide_as_double(sum, items.size());
}

}  // namespace

BOOST_AUTO_TEST_CASE(packed_soft_ball_mass_matches_definition_with_infinite_points) {
  Item item = SyntheticDataset(1, 2, 0, 1).items.front();
  const SoftBall ball{{0.4, 0.5}, 0.2, 0.1};
  double expected = 0;
  for (size_t i = 0; i < item.get("points").size(); ++i) {
    const auto x = item.get("points").get_point(i);
    expected += std::exp(-std::max(0.0, std::hypot(x[0] - 0.4, x[1] - 0.5) - 0.2) / 0.1);
  }
  item.get("points").add({0, infinity});
  item.get("points").add({0.4, 0.5}, 2);
  const DoubleVector actual = compute_soft_masses({&item, 1}, ball).values;
  BOOST_TEST(std::abs(actual[PackedSoftBall::mass_index] - (expected + 2)) < 1e-5);
  BOOST_TEST(std::isfinite(std::reduce(actual.begin(), actual.end())));
}

BOOST_AUTO_TEST_CASE(compute_loss_gradient_matches_finite_differences) {
  SyntheticDataset dataset(20, 2, 4, 2);
  // The mass is not differentiable where a point crosses the sphere, so points near it get weight
  // 0.
  for (Item& item : dataset.items) {
    Measure& cloud = item.get("points");
    for (size_t i = 0; i < cloud.size(); ++i) {
      if (std::abs(std::hypot(cloud.get_point(i)[0] - 0.33, cloud.get_point(i)[1] - 0.61) - 0.11) <
          1e-3)
        cloud.weights[i] = 0;
    }
  }
  std::vector<int> labels;
  for (const double target : dataset.targets) labels.push_back(target > 0 ? 1 : -1);
  const auto make_rule = [](const DoubleVector& values) {
    return SoftRule{
        0, {{values[4], values[5]}, values[2], std::exp(values[3])}, values[0], values[1]};
  };
  const auto evaluate_loss = [&](const DoubleVector& values) {
    return compute_loss(make_rule(values), dataset.items, labels);
  };
  for (const double slope : {0.7, -0.4}) {
    const DoubleVector parameters{8, slope, 0.11, std::log(0.15), 0.33, 0.61};
    const DoubleVector gradient = compute_loss_gradient(
        make_rule(parameters), compute_soft_masses(dataset.items, make_rule(parameters).ball),
        labels);
    for (size_t p = 0; p < parameters.size(); ++p) {
      constexpr double step = 2e-4;
      DoubleVector forward_parameters = parameters;
      DoubleVector backward_parameters = parameters;
      forward_parameters[p] += step;
      backward_parameters[p] -= step;
      const double finite_difference =
          (evaluate_loss(forward_parameters) - evaluate_loss(backward_parameters)) / (2 * step);
      BOOST_TEST(std::abs(gradient[p] - finite_difference) <
                 0.002 * std::abs(finite_difference) + 1e-3);
    }
  }
}

BOOST_AUTO_TEST_CASE(soft_rule_optimiser_converges_to_cluster_for_both_signs) {
  const SyntheticDataset dataset(200, 2, 6, 3);
  for (const int sign : {1, -1}) {
    std::vector<int> labels;
    for (const double target : dataset.targets) labels.push_back(target > 0 ? sign : -sign);
    const auto compute_ball_masses = [&](const SoftBall& ball) {
      return compute_soft_masses(dataset.items, ball);
    };
    const SoftBall initial_ball{{0.7, 0.55}, 0.1, 0.1};
    SoftRuleOptimiser optimiser(0, initial_ball, compute_ball_masses(initial_ball), labels);
    for (int step = 0; step < 150; ++step)
      optimiser.step(compute_ball_masses(optimiser.get_rule().ball), labels, 0.05);
    const SoftRule& rule = optimiser.get_rule();
    BOOST_TEST(std::hypot(rule.ball.centre[0] - SyntheticDataset::get_cluster_centre(1)[0],
                          rule.ball.centre[1] - SyntheticDataset::get_cluster_centre(1)[1]) < 0.05);
    BOOST_TEST(rule.slope * sign > 0);
    BOOST_TEST(compute_loss(rule, dataset.items, labels) < 0.2);
  }
}
