#include <ballast/statistics/residual_tests.hpp>

#include "support/support.hpp"

#include <algorithm>
#include <cmath>
#include <set>

using namespace ballast;
using namespace ballast::testing;

namespace {

// Labelled items with one response each.
struct ScalarStudy {
  std::vector<LabelledItem> items;
  std::vector<ItemMetadata> metadata;
  DoubleVector responses;

  void add_item(size_t stratum, size_t group, double response, Covariates covariates = {},
                std::string batch = "") {
    items.push_back({items.size(), stratum, group});
    metadata.push_back({.covariates = std::move(covariates), .batch = std::move(batch)});
    responses.push_back(response);
  }

  [[nodiscard]] StudyDesign make_design(LabelScale scale = LabelScale::nominal) const {
    return make_study_design(items, metadata, scale);
  }

  [[nodiscard]] ColumnTestResults test_column(const ResidualModel& model) const {
    return test_residual_columns({}, model, {responses.size(), 1, responses});
  }

  [[nodiscard]] DistributedMatrix make_gram_matrix(const Communicator& communicator) const {
    return DistributedMatrix::from_rows(communicator, own_share(communicator, responses.size()),
                                        [&](size_t i) {
                                          DoubleVector row = responses;
                                          for (double& entry : row) entry *= responses[i];
                                          return row;
                                        });
  }
};

// Adds `item_count` items whose label and response depend only on their age.
void add_age_confounded_items(ScalarStudy& study, size_t item_count, Random& random) {
  for (size_t i = 0; i < item_count; ++i) {
    const double age = random.normal();
    study.add_item(age + random.normal() > 0 ? 1 : 0, i, 3 * std::tanh(age) + random.normal(),
                   {{"age", std::to_string(age)}});
  }
}

// Checks that the rejection rate at the level 0.1 is within 3 standard errors of it.
void check_rejection_rate(const std::function<void(ScalarStudy&, Random&)>& add_items) {
  constexpr size_t trial_count = 400;
  size_t rejection_count = 0;
  for (size_t trial = 0; trial < trial_count; ++trial) {
    Random random(Seed(1).with(trial));
    ScalarStudy study;
    add_items(study, random);
    const ResidualModel model(study.make_design(), 39, Seed(2).with(trial));
    rejection_count += study.test_column(model).p_values[0] <= 0.1 ? 1 : 0;
  }
  check_near(divide_as_double(rejection_count, trial_count), 0.1, 0.045);
}

}  // namespace

BOOST_AUTO_TEST_CASE(paired_tests_equal_enumeration_of_sign_flips) {
  constexpr size_t pair_count = 7;
  Random random(Seed(1));
  ScalarStudy study;
  DoubleVector differences;
  for (size_t pair = 0; pair < pair_count; ++pair) {
    const double baseline = 10 * random.normal();
    differences.push_back(0.5 + random.normal());
    study.add_item(0, pair, baseline);
    study.add_item(1, pair, baseline + differences.back());
  }
  const auto compute_statistic = [&](size_t signs) {
    double sum = 0;
    for (size_t pair = 0; pair < pair_count; ++pair)
      sum += (signs >> pair) % 2 == 0 ? differences[pair] : -differences[pair];
    return std::abs(sum);
  };
  const auto exceedance_count = std::ranges::count_if(make_iota(128), [&](size_t signs) {
    return compute_statistic(signs) >= compute_statistic(0);
  });
  const double expected = divide_as_double(exceedance_count, 128);

  const ResidualModel model(study.make_design(), 999, Seed(1));
  const TestResult result =
      test_residual_means(model, study.make_gram_matrix(Communicator::world()));
  BOOST_TEST(result.null_distribution.size() == 128U);
  BOOST_TEST(result.p_value == expected);
  BOOST_TEST(study.test_column(model).p_values[0] == expected);
}

BOOST_AUTO_TEST_CASE(block_permutations_enumerate_each_labelling_once) {
  ScalarStudy study;
  for (const size_t stratum : {0, 1, 2}) study.add_item(stratum, 0, 0);
  for (const size_t stratum : {0, 0, 1, 1}) study.add_item(stratum, 1, 0);
  const BlockPermutations permutations(study.make_design(), 35, Seed(1));
  std::set<Labelling> labellings;
  for (size_t k = 0; k < permutations.size(); ++k) {
    Labelling labelling;
    for (const size_t source : permutations[k]) {
      BOOST_TEST(study.items[source].group == study.items[labelling.size()].group);
      labelling.push_back(study.items[source].stratum);
    }
    labellings.insert(labelling);
  }
  BOOST_TEST(permutations.size() == 36U);
  BOOST_TEST(labellings.size() == 36U);
  BOOST_TEST(!BlockPermutations(study.make_design(), 34, Seed(1)).is_exhaustive());
}

BOOST_AUTO_TEST_CASE(partial_r_squared_equals_squared_partial_correlation) {
  Random random(Seed(1));
  ScalarStudy study;
  add_age_confounded_items(study, 15, random);
  std::array<DoubleVector, 3> columns{study.responses};
  for (const LabelledItem& item : study.items) {
    columns[1].push_back(static_cast<double>(item.stratum));
    columns[2].push_back(std::stod(study.metadata[item.item_index].covariates.at("age")));
  }
  const auto compute_covariance = [&](size_t a, size_t b) {
    double sum = 0;
    for (size_t i = 0; i < 15; ++i) {
      for (size_t j = 0; j < i; ++j)
        sum += (columns[a][i] - columns[a][j]) * (columns[b][i] - columns[b][j]);
    }
    return sum;
  };
  const auto compute_partial = [&](size_t a, size_t b) {
    return compute_covariance(a, b) -
           compute_covariance(a, 2) * compute_covariance(b, 2) / compute_covariance(2, 2);
  };
  const double expected =
      std::pow(compute_partial(0, 1), 2) / (compute_partial(0, 0) * compute_partial(1, 1));

  const ResidualModel model(study.make_design(), 99, Seed(1));
  const TestResult result =
      test_residual_means(model, study.make_gram_matrix(Communicator::world()));
  const ColumnTestResults column = study.test_column(model);
  check_near(result.statistic, expected, 1e-10);
  check_near(column.statistics[0], expected, 1e-10);
  BOOST_TEST(result.p_value == column.p_values[0]);
  BOOST_TEST(result.null_distribution ==
             test_residual_means(model, study.make_gram_matrix({})).null_distribution);
}

BOOST_AUTO_TEST_CASE(test_adjusted_for_nonlinear_confounder_has_nominal_level) {
  check_rejection_rate(
      [](ScalarStudy& study, Random& random) { add_age_confounded_items(study, 40, random); });
}

BOOST_AUTO_TEST_CASE(test_within_confounded_batches_has_nominal_level) {
  check_rejection_rate([](ScalarStudy& study, Random& random) {
    for (size_t i = 0; i < 30; ++i) {
      const size_t batch = i / 10;
      study.add_item(i % 10 < 2 + 3 * batch ? 1 : 0, i,
                     static_cast<double>(1 + batch) * (3 + random.normal()), {},
                     std::to_string(batch));
    }
  });
}

BOOST_AUTO_TEST_CASE(paired_test_with_correlated_replicates_has_nominal_level) {
  check_rejection_rate([](ScalarStudy& study, Random& random) {
    for (size_t subject = 0; subject < 10; ++subject) {
      const double baseline = 5 * random.normal();
      for (const size_t stratum : {0, 1}) {
        const double mean = baseline + random.normal();
        for (size_t replicate = 0; replicate < 3; ++replicate)
          study.add_item(stratum, subject, mean + 0.1 * random.normal());
      }
    }
  });
}

BOOST_AUTO_TEST_CASE(paired_test_adjusts_for_batch_that_varies_within_pairs) {
  check_rejection_rate([](ScalarStudy& study, Random& random) {
    for (size_t subject = 0; subject < 30; ++subject) {
      for (const size_t stratum : {0, 1}) {
        const bool is_late = stratum == 1 && subject % 2 > 0;
        study.add_item(stratum, subject, (is_late ? 5 : 0) + random.normal(), {},
                       is_late ? "late" : "early");
      }
    }
  });
}

BOOST_AUTO_TEST_CASE(blocked_test_detects_trend_in_numeric_label) {
  ScalarStudy study;
  for (size_t subject = 0; subject < 3; ++subject) {
    for (size_t dose = 0; dose < 3; ++dose)
      study.add_item(dose, subject, static_cast<double>(100 * subject + dose));
  }
  const ResidualModel model(study.make_design(LabelScale::ordinal), 999, Seed(1));
  BOOST_TEST(study.test_column(model).p_values[0] == 2.0 / 216);
}

BOOST_AUTO_TEST_CASE(residual_model_rejects_batch_that_determines_label) {
  ScalarStudy study;
  for (size_t i = 0; i < 8; ++i) study.add_item(i % 2, i, 0, {}, std::to_string(i % 2));
  check_throws_input_error([&] { std::ignore = ResidualModel(study.make_design(), 9, Seed(1)); },
                           {"determine the label"});
}
