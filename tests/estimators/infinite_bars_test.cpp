#include <ballast/estimators/representations/representation_transformer.hpp>
#include <ballast/statistics/permutation.hpp>

#include "estimators/labelled_data.hpp"

using namespace ballast;
using namespace ballast::testing;

namespace {

enum class Difference { count, birth };

// The finite bars have the same distribution in both classes.
LabelledData generate_diagrams(Difference difference, size_t finite_bar_count, std::uint64_t seed) {
  return {make_diagram_channel("H1", ""), 40, seed, [=](size_t index, Random& random) {
            Measure diagram{2};
            for (size_t i = 0; i < finite_bar_count; ++i) {
              const double birth = random.uniform();
              diagram.add({birth, birth + random.uniform()});
            }
            const auto label = static_cast<double>(index % 2);
            if (difference == Difference::count) {
              diagram.add({0.5, infinity}, 7 + label);
            } else {
              diagram.add({random.uniform(0.3, 0.35) + 0.15 * label, infinity});
            }
            return diagram;
          }};
}

void check_models_separate_classes(Difference difference, size_t finite_bar_count,
                                   const std::string& stages) {
  const LabelledData training = generate_diagrams(difference, finite_bar_count, 1);
  const LabelledData test = generate_diagrams(difference, finite_bar_count, 2);
  for (const std::string model :
       {"bba", "{type: smooth, rounds: 2}", "{boxes: 500, rounds: 30}",
        "{boxes: 0, balls: 1000, method: forest, rounds: 60}", "logistic", "svm", "nearest_mean",
        "{type: svm, representation: bottleneck}", "{representation: image, rounds: 30}",
        "{representation: atol, method: forest, rounds: 60}"}) {
    const double accuracy = test.compute_accuracy(training.fit_model(model, stages));
    BOOST_TEST(accuracy >= 0.9, model << ": " << accuracy);
  }
}

double compute_p_value(const LabelledData& data, const std::string& representation) {
  const Communicator world_communicator = Communicator::world();
  DistributedItems items{world_communicator, {data.channel}};
  items.channels[0].homology_dimension = 1;
  const Range range = own_share(world_communicator, data.items.size());
  for (size_t i = range.begin; i < range.end; ++i) items.local_items.push_back(&data.items[i]);
  std::vector<LabelledItem> labelled_items;
  for (size_t i = 0; i < data.items.size(); ++i) labelled_items.push_back({i, i % 2, i});
  RepresentationTransformer transformer = get_representation_types().make(
      resolve_yaml(representation, get_representation_types().make_value_type()), items.channels);
  transformer.configure_for_permutation_test(labelled_items.size());
  const DataTree state = transformer.fit(items, Seed(1));
  return permutation_test(world_communicator, Relabellings(labelled_items, 99, Seed(2)),
                          transformer.transform_items(items, state), transformer.p,
                          transformer.capabilities)
      .p_value;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(infinite_bars)

BOOST_AUTO_TEST_CASE(models_detect_different_counts) {
  check_models_separate_classes(Difference::count, 20, "[]");
}

BOOST_AUTO_TEST_CASE(models_detect_different_births_after_rotation_and_merge) {
  check_models_separate_classes(Difference::birth, 20, "[merge, birth_persistence]");
}

BOOST_AUTO_TEST_CASE(models_handle_diagrams_without_finite_bars) {
  check_models_separate_classes(Difference::birth, 0, "[]");
}

BOOST_AUTO_TEST_CASE(permutation_test_detects_differences_with_every_representation) {
  for (const Difference difference : {Difference::count, Difference::birth}) {
    const LabelledData data = generate_diagrams(difference, 8, 1);
    for (const std::string representation :
         {"landscape", "grid_landscape", "silhouette", "betti_curve", "euler_curve", "image",
          "heat_map", "persistence_vector", "longest_bars", "length_histogram", "entropy", "atol",
          "bottleneck", "wasserstein", "sliced_wasserstein", "weighted_gaussian", "scale_space",
          "fisher"}) {
      const double p_value = compute_p_value(data, representation);
      BOOST_TEST(p_value <= 0.01, representation << ": " << p_value);
    }
  }
}

BOOST_AUTO_TEST_CASE(include_infinite_bars_ignores_constant_infinite_bars) {
  const LabelledData data(make_diagram_channel("H0", ""), 10, 1,
                          [](size_t /*index*/, Random& random) {
                            return counting_measure(2, {0, random.uniform(), 0, infinity});
                          });
  const DataTree tree =
      data.fit_model("{type: nearest_mean, representation: longest_bars}").predictor->save();
  // Two classes, each with 20 coefficients and an intercept.
  BOOST_TEST(tree.get_group("classifier").get_doubles("terms").size() == 2 * 21U);
}

BOOST_AUTO_TEST_SUITE_END()
