#pragma once

#include <ballast/learning/predictor.hpp>

namespace ballast {

/// The out-of-sample raw scores of one member of a stack. They need no calibration.
struct MemberScores {
  DoubleVector raw_scores;  ///< row-major, training rows x outputs
  /// The weight that the member gets, relative to the others, if the data has no preference.
  double prior_weight = 1;
};

/// The raw scores of a stack are `intercepts` plus each member's times its coefficient.
struct MemberWeights {
  DoubleVector intercepts;    ///< one per output
  DoubleVector coefficients;  ///< one per member; 0 for a member that is dropped
  /// The weight of each member after its calibration. They sum to 1.
  DoubleVector fractions;
  /// The standard deviation of each member's term, as a fraction of their sum. Calibration shrinks
  /// the term of an uninformative member, whatever its weight.
  DoubleVector influences;
  /// The tests of the out-of-sample predictions of each calibrated member, and then of the stack.
  std::vector<ChanceTest> chance_tests;
};

/// Calibrates each member, weights the calibrated members, and calibrates their sum. Each step
/// minimises the out-of-sample cross-entropy or squared error. The weights are positive and shrunk
/// towards the prior weights, so a small training set changes them little. Collective.
MemberWeights fit_member_weights(const TrainingSet& training_set,
                                 std::span<const MemberScores> members);

}  // namespace ballast
