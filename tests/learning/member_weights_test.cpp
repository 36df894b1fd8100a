#include <ballast/learning/stacking/member_weights.hpp>

#include "support/support.hpp"

#include <cmath>

namespace ballast::testing {
namespace {

TrainingSet make_cyclic_labels(size_t row_count, size_t class_count) {
  TrainingSet training_set{.class_count = class_count};
  for (size_t row = 0; row < row_count; ++row)
    training_set.targets.push_back(static_cast<double>(row % class_count));
  return training_set;
}

// Returns `separation` times the encoded target, centred, plus standard normal noise. The exact
// logits are these scores times `separation`.
MemberScores sample_member_scores(const TrainingSet& training_set, double separation,
                                  Random& random) {
  const Objective objective(training_set.class_count);
  MemberScores member;
  for (const double target : training_set.targets) {
    for (size_t k = 0; k < objective.get_output_count(); ++k) {
      member.raw_scores.push_back(separation * (objective.encode_target(target, k) - 0.5) +
                                  random.normal());
    }
  }
  return member;
}

BOOST_AUTO_TEST_CASE(member_coefficients_match_bayes_rule_for_independent_gaussian_scores) {
  for (const size_t class_count : {2, 5}) {
    Random random{Seed(2)};
    const TrainingSet training_set = make_cyclic_labels(6000, class_count);
    const std::vector members{sample_member_scores(training_set, 0, random),
                              sample_member_scores(training_set, 1, random),
                              sample_member_scores(training_set, 2, random)};
    const DoubleVector coefficients = fit_member_weights(training_set, members).coefficients;
    BOOST_TEST(coefficients[0] < 0.1);
    BOOST_CHECK_CLOSE(coefficients[1], 1.0, 12.0);
    BOOST_CHECK_CLOSE(coefficients[2], 2.0, 12.0);
  }
}

BOOST_AUTO_TEST_CASE(member_coefficients_match_least_squares_in_regression) {
  Random random{Seed(3)};
  TrainingSet training_set;
  std::vector<MemberScores> members(2);
  for (size_t row = 0; row < 4000; ++row) {
    const double signal = random.normal();
    training_set.targets.push_back(1e6 + signal);
    members[0].raw_scores.push_back(1e6 + signal + random.normal());
    members[1].raw_scores.push_back(1e6 + signal + 0.5 * random.normal());
  }
  // The posterior mean weights the prior and both measurements by their precisions: 1, 1 and 4.
  const MemberWeights weights = fit_member_weights(training_set, members);
  BOOST_CHECK_CLOSE(weights.coefficients[0], 1.0 / 6, 12.0);
  BOOST_CHECK_CLOSE(weights.coefficients[1], 4.0 / 6, 5.0);
  BOOST_CHECK_CLOSE(
      weights.intercepts[0] + 1e6 * (weights.coefficients[0] + weights.coefficients[1]), 1e6, 1e-5);
}

BOOST_AUTO_TEST_CASE(member_weights_stay_near_prior_for_few_items) {
  Random random{Seed(4)};
  const TrainingSet training_set = make_cyclic_labels(20, 2);
  for (int trial = 0; trial < 20; ++trial) {
    const std::vector members{sample_member_scores(training_set, 2, random),
                              sample_member_scores(training_set, 2, random)};
    BOOST_TEST(std::abs(fit_member_weights(training_set, members).fractions[0] - 0.5) < 0.2);
  }
}

BOOST_AUTO_TEST_CASE(uninformative_member_has_little_influence) {
  Random random{Seed(7)};
  const TrainingSet training_set = make_cyclic_labels(40, 2);
  const std::vector members{sample_member_scores(training_set, 0, random),
                            sample_member_scores(training_set, 5, random)};
  BOOST_TEST(fit_member_weights(training_set, members).influences[0] < 0.15);
}

BOOST_AUTO_TEST_CASE(uninformative_members_predict_class_frequencies) {
  Random random{Seed(5)};
  TrainingSet training_set = make_cyclic_labels(1000, 10);
  training_set.class_count = 2;
  for (double& target : training_set.targets) target = target == 0 ? 1 : 0;
  const std::vector members{sample_member_scores(training_set, 0, random)};
  const MemberWeights weights = fit_member_weights(training_set, members);
  BOOST_CHECK_CLOSE(weights.intercepts[0], std::log(1.0 / 9), 5.0);
  BOOST_TEST(weights.coefficients[0] < 0.25);
}

BOOST_AUTO_TEST_CASE(member_weights_ignore_class_with_one_item) {
  Random random{Seed(6)};
  TrainingSet training_set = make_cyclic_labels(21, 2);
  training_set.class_count = 3;
  training_set.targets.back() = 2;
  std::vector members{sample_member_scores(training_set, 3, random)};
  const DoubleVector expected = fit_member_weights(training_set, members).coefficients;
  members[0].raw_scores.back() = -100;
  BOOST_TEST(fit_member_weights(training_set, members).coefficients == expected);
}

}  // namespace
}  // namespace ballast::testing
