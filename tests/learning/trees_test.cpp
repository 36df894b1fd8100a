#include <ballast/learning/tree_grower.hpp>
#include <ballast/learning/trees.hpp>

#include "learning/synthetic_dataset.hpp"
#include "support/simd_targets.hpp"
#include "support/support.hpp"

#include <algorithm>
#include <cmath>

using namespace ballast;
using namespace ballast::testing;

namespace {

/// Random features with few distinct values, and gradients that depend on them.
struct TreeGrowerFixture {
  static constexpr size_t row_count = 200;
  static constexpr size_t column_count = 11;
  std::vector<float> values;
  std::vector<GradientPair> gradients;
  BinnedFeatureMatrix matrix{make_serial_communicator(), row_count, {}};

  TreeGrowerFixture() {
    Random random{Seed(1)};
    for (size_t row = 0; row < row_count; ++row) {
      for (size_t c = 0; c < column_count; ++c)
        values.push_back(static_cast<float>(random.uniform_index(2 + 4 * c)));
      gradients.push_back({random.normal() + std::sin(get_value(row, 3)) + get_value(row, 0),
                           random.uniform(0.1, 1)});
    }
    matrix.append(column_count, [&](size_t row, std::span<float> output) {
      std::copy_n(&values[row * column_count], column_count, output.begin());
    });
  }

  [[nodiscard]] double get_value(size_t row, size_t column) const {
    return values[row * column_count + column];
  }

  [[nodiscard]] GradientPair sum_gradients(const std::vector<RowIndex>& node_rows) const {
    GradientPair total;
    for (const RowIndex row : node_rows)
      total = {total.gradient + gradients[row].gradient, total.hessian + gradients[row].hessian};
    return total;
  }

  [[nodiscard]] std::array<std::vector<RowIndex>, 2> split_rows(
      const std::vector<RowIndex>& node_rows, size_t column, double threshold) const {
    std::array<std::vector<RowIndex>, 2> children;
    for (const RowIndex row : node_rows)
      children[get_value(row, column) > threshold ? 1 : 0].push_back(row);
    return children;
  }

  // Brute-force reference for l2 = 1 and min_child_weight = 2.
  [[nodiscard]] double compute_max_gain(const std::vector<RowIndex>& node_rows) const {
    const auto compute_score = [](GradientPair total) {
      return total.gradient * total.gradient / (total.hessian + 1) / 2;
    };
    double max_gain = 0;
    for (size_t column = 0; column < column_count; ++column) {
      for (int threshold = 0; threshold < 50; ++threshold) {
        const auto [left_rows, right_rows] = split_rows(node_rows, column, threshold);
        if (std::min(sum_gradients(left_rows).hessian, sum_gradients(right_rows).hessian) >= 2)
          max_gain = std::max(max_gain, compute_score(sum_gradients(left_rows)) +
                                            compute_score(sum_gradients(right_rows)) -
                                            compute_score(sum_gradients(node_rows)));
      }
    }
    return max_gain;
  }

  void check_node(const Tree& tree, size_t node_index, const std::vector<RowIndex>& node_rows,
                  size_t remaining_depth, const DoubleVector& leaf_values) const {
    const TreeNode& node = tree[node_index];
    BOOST_TEST(std::abs(node.value + sum_gradients(node_rows).gradient /
                                         (sum_gradients(node_rows).hessian + 1)) < 1e-5);
    BOOST_TEST(std::abs(node.gain - (remaining_depth > 0 ? compute_max_gain(node_rows) : 0)) <
               1e-3);
    if (node.is_leaf()) {
      for (const RowIndex row : node_rows) BOOST_REQUIRE(leaf_values[row] == node.value);
      return;
    }
    const auto children = split_rows(node_rows, node.feature_index, node.threshold);
    for (const size_t child_index : {0, 1})
      check_node(tree, node.left_child + child_index, children[child_index], remaining_depth - 1,
                 leaf_values);
  }
};

}  // namespace

BOOST_AUTO_TEST_CASE(tree_splits_match_brute_force) {
  const TreeGrowerFixture fixture;
  const auto indices = make_iota(TreeGrowerFixture::row_count);
  const std::vector<RowIndex> rows(indices.begin(), indices.end());
  DoubleVector leaf_values(rows.size());
  const GridMatrix grid(fixture.matrix, 1);
  const TreeTask task{fixture.gradients, Seed(2), leaf_values};
  const Tree tree =
      TreeGrower(grid, {.max_depth = 4, .feature_fraction = 1, .l2 = 1, .min_child_weight = 2}, 1)
          .grow(rows, rows.size(), {&task, 1})[0];
  BOOST_TEST(tree.size() > 20U);
  fixture.check_node(tree, 0, rows, 4, leaf_values);
}

BOOST_AUTO_TEST_CASE(partition_by_bits_matches_stable_partition) {
  Random random{Seed(1)};
  const std::vector<std::uint64_t> bits{random.next_uint64(), 0, UINT64_MAX, random.next_uint64()};
  const auto check_values = [&]<class Value>(std::vector<Value> values) {
    std::vector<Value> expected = values;
    const auto expected_right = std::ranges::stable_partition(
        expected, [&](Value i) { return (bits[i / 64] >> (i % 64) & 1) == 0; });
    std::vector<Value> right_values(values.size());
    const size_t right_count = partition_by_bits(values, bits.data(), right_values.data());
    BOOST_REQUIRE(right_count == expected_right.size());
    std::copy_n(right_values.data(), right_count, values.data() + values.size() - right_count);
    BOOST_TEST(values == expected);
  };
  for_each_simd_target([&] {
    for (const size_t size : {0, 3, 64, 237}) {
      check_values(make_iota<std::uint32_t>(size));
      check_values(make_iota<std::int64_t>(size));
    }
  });
}

BOOST_AUTO_TEST_CASE(probabilities_are_calibrated) {
  const SyntheticDataset dataset(400, 2, 1.5, 10);
  const SyntheticDataset test_set(2000, 2, 1.5, 11);
  for (TreeOptions options : {make_boosting_options(), make_forest_options()}) {
    options.max_round_count = 100;
    options.refinement_count = 0;
    const TreeModel model =
        fit_trees(dataset.make_training_set(make_serial_communicator()), options);
    double confidence = 0;
    for (const Item& item : test_set.items)
      confidence += std::ranges::max(model.predict(item, false).scores) / 2000;
    BOOST_TEST(std::abs(confidence - test_set.compute_accuracy(model)) < 0.05);
  }
}

BOOST_AUTO_TEST_CASE(fit_trees_stops_early_on_noise) {
  TreeOptions options = make_boosting_options();
  options.max_round_count = 2000;
  BOOST_TEST(
      fit_trees(SyntheticDataset(200, 2, 0, 12).make_training_set(make_serial_communicator()),
                options)
          .get_round_count() < 200U);
}

BOOST_AUTO_TEST_CASE(class_weights_shift_predictions_to_upweighted_class) {
  const SyntheticDataset dataset(200, 2, 1, 13);
  const SyntheticDataset test_set(300, 2, 1, 14);
  const auto count_positive_predictions = [&](const DoubleVector& weights) {
    TreeOptions options = make_boosting_options();
    options.class_weights = weights;
    const TreeModel model =
        fit_trees(dataset.make_training_set(make_serial_communicator()), options);
    return std::ranges::count_if(
        test_set.items, [&](const Item& item) { return model.predict(item, false).value == 1; });
  };
  BOOST_TEST(count_positive_predictions({1, 8}) > count_positive_predictions({8, 1}) + 60);
}

BOOST_AUTO_TEST_CASE(fit_trees_regression_is_accurate_at_any_target_scale) {
  const auto count_left_points = [](const Item& item) {
    double count = 0;
    for (size_t i = 0; i < 40; ++i) count += item.get("points").get_point(i)[0] < 0.4 ? 1 : 0;
    return count;
  };
  const SyntheticDataset dataset(300, 2, 5, 15);
  for (const TreeOptions& options :
       {make_boosting_options(), make_forest_options(), make_blend_options()}) {
    for (const double scale : {1e-9, 1e9}) {
      TrainingSet training_set = dataset.make_training_set(make_serial_communicator());
      training_set.class_count = 0;
      std::ranges::transform(dataset.items, training_set.targets.begin(), [&](const Item& item) {
        return scale * (1000 + count_left_points(item));
      });
      const TreeModel model = fit_trees(training_set, options);
      double squared_error_sum = 0;
      for (const Item& item : SyntheticDataset(100, 2, 5, 16).items)
        squared_error_sum +=
            std::pow(model.predict(item, false).value / scale - 1000 - count_left_points(item), 2);
      BOOST_TEST(std::sqrt(squared_error_sum / 100) <
                 1.7);  // The standard deviation of the counts is 4.
    }
  }
}

BOOST_AUTO_TEST_CASE(tree_model_load_rejects_corrupt_trees) {
  DataTree tree =
      fit_trees(SyntheticDataset(40, 2, 8, 17).make_training_set(make_serial_communicator()),
                make_boosting_options())
          .save();
  auto& left_children = std::get<Int64Vector>(tree.groups["trees"].arrays["no"].values);
  left_children[1] = 1;
  check_throws_input_error([&] { TreeModel::load(tree); }, {"corrupt model"});
}
