#include <ballast/measure/outliers.hpp>
#include <ballast/measure/transforms.hpp>

#include "estimators/labelled_data.hpp"

#include <cmath>

using namespace ballast;
using namespace ballast::testing;

namespace {

// Gaussian clouds around (`offset`, `offset`), whose classes differ by a shift of 1.5 standard
// deviations.
LabelledData generate_clouds(std::uint64_t seed, double offset, double deviation) {
  return {{"points", Kind::cloud, {"x", "y"}}, 40, seed, [=](size_t index, Random& random) {
            Measure cloud{2};
            for (int i = 0; i < 60; ++i) {
              cloud.add({offset + deviation * (random.normal() + (index % 2 == 0 ? 0 : 1.5)),
                         offset + deviation * random.normal()});
            }
            return cloud;
          }};
}

// Moves one point of each of the first six items to (value, value).
LabelledData add_outliers(LabelledData data, double value) {
  for (size_t i = 0; i < 6; ++i) std::ranges::fill(data.items[i].get("points").get_point(0), value);
  return data;
}

Measure generate_short_bars(Random& random, double max_length) {
  Measure diagram{2};
  for (int i = 0; i < 30; ++i) {
    const double birth = random.uniform();
    diagram.add({birth, birth + random.uniform(0, max_length)});
  }
  return diagram;
}

const StringVector point_models{"bba",
                                "{type: bba, regions: rectangles, centre_count: 50}",
                                "{type: bba, centres: grid}",
                                "{type: smooth, rounds: 3}",
                                "{boxes: 300, rounds: 40}",
                                "{boxes: 0, balls: 300, rounds: 40, method: forest}",
                                "{type: logistic, representation: atol}",
                                "{type: svm, representation: atol}",
                                "{type: nearest_mean, representation: atol}"};

const StringVector diagram_models{"bba",
                                  "{type: smooth, rounds: 3}",
                                  "{boxes: 300, rounds: 40}",
                                  "logistic",
                                  "svm",
                                  "nearest_mean",
                                  "{type: svm, representation: scale_space}",
                                  "{representation: silhouette, rounds: 40}"};

}  // namespace

BOOST_AUTO_TEST_SUITE(outliers)

BOOST_AUTO_TEST_CASE(find_inlier_range_excludes_values_beyond_gap) {
  DoubleVector values{-9999, 1e300};
  for (int i = 0; i <= 100; ++i) values.push_back(i);
  BOOST_TEST(find_inlier_range(values).low == 0);
  BOOST_TEST(find_inlier_range(values).high == 100);
}

BOOST_AUTO_TEST_CASE(find_inlier_range_includes_heavy_tail) {
  Random random{Seed(1)};
  DoubleVector values(5000);
  for (double& value : values) value = std::exp(random.normal());
  BOOST_TEST(find_inlier_range(values).high == std::ranges::max(values));
}

BOOST_AUTO_TEST_CASE(find_inlier_range_includes_nonzero_values_of_sparse_column) {
  DoubleVector values(200);
  values.insert(values.end(), {1, 1, 2, -9999});
  BOOST_TEST(find_inlier_range(values).low == 0);
  BOOST_TEST(find_inlier_range(values).high == 2);
}

BOOST_AUTO_TEST_CASE(standardise_ignores_outliers) {
  Measure sample{1};
  for (int i = 0; i < 100; ++i) sample.add({i % 2 == 0 ? 3.0 : 7.0});
  sample.add({-9999});
  check_near(compute_means_and_stddevs(sample), {5, 2});
}

BOOST_AUTO_TEST_CASE(drop_zero_weight_points_preserves_order) {
  Measure measure{1, {5, 6, 7, 8}, {0, 2, 0, 1}};
  drop_zero_weight_points(measure);
  BOOST_TEST((measure == Measure{1, {6, 8}, {2, 1}}));
}

BOOST_AUTO_TEST_CASE(models_are_robust_to_outlier_points) {
  struct Scenario {
    double offset, deviation, outlier;
    std::string stages;
  };
  for (const auto& [offset, deviation, outlier, stages] : {Scenario{0, 1, -9999, "[]"},
                                                           {4e6, 0.02, 0, "[]"},
                                                           {4e6, 0.02, 0, "[standardise]"},
                                                           {0, 1, 1e300, "[]"}}) {
    const LabelledData training = add_outliers(generate_clouds(1, offset, deviation), outlier);
    const LabelledData test = add_outliers(generate_clouds(2, offset, deviation), outlier);
    for (const std::string& model : point_models) {
      const double accuracy = test.compute_accuracy(training.fit_model(model, stages));
      BOOST_TEST(accuracy >= 0.9, model << " " << stages << " " << outlier << ": " << accuracy);
    }
  }
}

BOOST_AUTO_TEST_CASE(models_are_robust_to_outlier_bars) {
  const auto generate = [](size_t index, Random& random) {
    Measure diagram = generate_short_bars(random, index % 2 == 0 ? 0.2 : 0.5);
    if (index < 5) diagram.add({0.5, 5000 + 1000 * random.uniform()});
    return diagram;
  };
  const LabelledData training(make_diagram_channel("H1", ""), 40, 1, generate);
  const LabelledData test(make_diagram_channel("H1", ""), 40, 2, generate);
  for (const std::string& model : diagram_models) {
    const double accuracy = test.compute_accuracy(training.fit_model(model));
    BOOST_TEST(accuracy >= 0.9, model << ": " << accuracy);
  }
}

BOOST_AUTO_TEST_CASE(models_use_long_bars_of_rare_class) {
  const auto generate_data = [](std::uint64_t seed) {
    LabelledData data(make_diagram_channel("H1", ""), 60, seed, [](size_t index, Random& random) {
      Measure diagram = generate_short_bars(random, 0.2);
      if (index % 5 == 0) diagram.add({0.5, random.uniform(40, 50)});
      return diagram;
    });
    for (size_t i = 0; i < data.targets.size(); ++i) data.targets[i] = i % 5 == 0 ? 1 : 0;
    return data;
  };
  for (const std::string& model : diagram_models) {
    const double accuracy = generate_data(2).compute_accuracy(generate_data(1).fit_model(model));
    BOOST_TEST(accuracy >= 0.95, model << ": " << accuracy);
  }
}

BOOST_AUTO_TEST_SUITE_END()
