#include <ballast/estimators/model_rules.hpp>
#include <ballast/estimators/rule_rounding.hpp>
#include <ballast/learning/mass_features.hpp>
#include <ballast/learning/region_predictor.hpp>

#include "estimators/labelled_data.hpp"

#include <fmt/core.h>

#include <cmath>

using namespace ballast;
using namespace ballast::testing;

namespace {

std::optional<double> parse_number_after(const std::string& text, const std::string& prefix) {
  const size_t start = text.find(prefix);
  if (start == std::string::npos) return std::nullopt;
  return std::stod(text.substr(start + prefix.size()));
}

double require_number_after(const std::string& text, const std::string& prefix) {
  const std::optional<double> number = parse_number_after(text, prefix);
  if (!number) throw std::runtime_error("no number after '" + prefix + "' in: " + text);
  return *number;
}

// Returns the membership weight of `point` in the region that `rule` describes.
double evaluate_membership(const std::string& rule, const StringVector& axes,
                           std::span<const double> point) {
  if (const auto radius = parse_number_after(rule, "within ")) {
    double squares = 0;
    for (size_t a = 0; a < axes.size(); ++a)
      squares += std::pow(point[a] - require_number_after(rule, axes[a] + " "), 2);
    if (std::sqrt(squares) <= *radius) return 1;
    const auto scale = parse_number_after(rule, "fading over ");
    return scale ? std::exp((*radius - std::sqrt(squares)) / *scale) : 0;
  }
  for (size_t a = 0; a < axes.size(); ++a) {
    double low = parse_number_after(rule, axes[a] + " >= ").value_or(-infinity);
    double high = parse_number_after(rule, axes[a] + " <= ").value_or(infinity);
    if (const size_t start = rule.find(axes[a] + " in ["); start != std::string::npos) {
      low = require_number_after(rule.substr(start), "[");
      high = require_number_after(rule.substr(start), ", ");
    }
    if (point[a] < low || point[a] > high) return 0;
  }
  return 1;
}

bool evaluate_rule(const std::string& rule, const StringVector& axes, const Measure& cloud) {
  double mass = 0;
  for (size_t i = 0; i < cloud.size(); ++i)
    mass += cloud.weights[i] * evaluate_membership(rule, axes, cloud.get_point(i));
  const double threshold = require_number_after(rule, rule.starts_with("more") ? "than " : "over ");
  return (rule.contains('%') ? 100 * mass : mass) > threshold;
}

// Evaluates the text of each rule on the raw training items.
void check_rules_match_model(const LabelledData& data, const Model& model) {
  const auto& predictor = dynamic_cast<const RegionPredictor&>(*model.predictor);
  const std::vector<RegionImportance> importances = predictor.compute_importances();
  DoubleVector weights;
  for (const RegionImportance& importance : importances) weights.push_back(importance.importance);
  const std::vector<size_t> ranked = argsort_by_magnitude(weights);
  const std::vector<Rule> rules = list_top_rules(model, ranked.size());
  BOOST_REQUIRE(!rules.empty());
  for (const Item& raw_item : data.items) {
    Item item = raw_item;
    model.pipeline->run_all(item, "", model.pipeline_state);
    const std::vector<float> masses = predictor.compute_attribution(item, 0).masses;
    for (size_t r = 0; r < rules.size(); ++r) {
      const bool expected = masses[ranked[r]] > importances[ranked[r]].threshold;
      BOOST_TEST_REQUIRE(evaluate_rule(rules[r].description, data.channel.axes,
                                       raw_item.get("points")) == expected,
                         rules[r].description);
    }
  }
}

// Clouds whose offset from the origin is large relative to their standard deviation, on a grid of
// step 0.001, with overlapping classes.
LabelledData generate_narrow_clouds(size_t dimension, bool is_normalised) {
  Channel channel{"points", Kind::cloud};
  for (size_t a = 0; a < dimension; ++a) channel.axes.push_back(fmt::format("x{}", a));
  return {channel, 40, 1, [=](size_t index, Random& random) {
            DoubleVector coordinates(dimension * (20 + random.uniform_index(10)));
            for (double& value : coordinates)
              value = std::round(73412 + 30 * random.normal() + (index % 2 == 0 ? 0 : 5)) / 1000;
            Measure cloud = counting_measure(dimension, coordinates);
            if (is_normalised) normalise_mass(cloud);
            return cloud;
          }};
}

}  // namespace

BOOST_AUTO_TEST_SUITE(printed_rules)

BOOST_AUTO_TEST_CASE(printed_box_rules_match_model_splits) {
  for (const size_t rounded_rule_count : {size_t{0}, max_rounded_rules}) {
    for (const bool is_normalised : {false, true}) {
      const LabelledData data = generate_narrow_clouds(2, is_normalised);
      for (const std::string stages : {"[]", "[arcsinh, standardise]"}) {
        check_rules_match_model(
            data, data.fit_model("{boxes: 200, rounds: 5, early_stopping: false}", stages,
                                 rounded_rule_count));
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(printed_ball_rules_match_model_splits_in_12_dimensions) {
  const LabelledData data = generate_narrow_clouds(12, true);
  for (const size_t rounded_rule_count : {size_t{0}, max_rounded_rules}) {
    for (const std::string model : {"{type: bba, rounds: 3}", "{type: smooth, rounds: 2}"})
      check_rules_match_model(data, data.fit_model(model, "[]", rounded_rule_count));
  }
}

BOOST_AUTO_TEST_CASE(round_rules_uses_fewest_digits) {
  // Only bounds in (1.2341, 1.2359) separate the classes, and 1.235 is the shortest.
  const LabelledData data({"points", Kind::cloud, {"x0"}}, 20, 1, [](size_t index, Random&) {
    return counting_measure(1, {index % 2 == 0 ? 1.23412 : 1.23594});
  });
  const Model model = data.fit_model("{rounds: 5, early_stopping: false}", "[]", max_rounded_rules);
  BOOST_TEST(list_top_rules(model, 1).at(0).description.ends_with("= 1.235"));
}

BOOST_AUTO_TEST_CASE(ridge_rounds_only_its_top_rules) {
  const LabelledData data({"points", Kind::cloud, {"x0"}}, 20, 1, [](size_t index, Random& random) {
    return counting_measure(1, {random.uniform(), random.uniform(0, index % 2 == 0 ? 1 : 2)});
  });
  const Model model = data.fit_model("{type: ridge, boxes: 100}", "[]", max_rounded_rules);
  BOOST_TEST(list_rules(model).size() > 10);
  BOOST_TEST(model.rounded_rules.get_int64s("index").size() == 10);
}

BOOST_AUTO_TEST_CASE(round_top_regions_preserves_item_masses) {
  const Item item = make_item("points", counting_measure(1, {0.3141, 0.3162, 7.5, 9.5}));
  DistributedItems items{Communicator::world(), {{"points", Kind::cloud, {"x0"}}}, {&item}};
  std::vector<Region> regions{{0, Box{{{0, 0.31518, 8.4321}}}}};
  round_top_regions(items, RegionSpace::from_samples(items.channels, {&item.get("points"), 1}),
                    DoubleVector{1}, 1, regions);
  BOOST_TEST((regions[0] == Region{0, Box{{{0, 0.315, 8}}}}));
}

BOOST_AUTO_TEST_CASE(mass_table_has_no_threshold_within_rounding_error) {
  const std::vector<float> masses{0.5F, std::nextafter(1.0F, 0.0F), 1, std::nextafter(1.0F, 2.0F)};
  const Item item;
  const DistributedItems items{Communicator::world().split(Communicator::world().rank()),
                               {},
                               std::vector(masses.size(), &item)};
  BinnedFeatureMatrix table = make_mass_feature_matrix(items, {});
  table.append(1, [&](size_t row, std::span<float> values) { values[0] = masses[row]; });
  BOOST_TEST(table.get_column(0).thresholds.size() == 1U);
}

BOOST_AUTO_TEST_CASE(format_rule_does_not_round_fraction_to_100_percent) {
  const RuleFormatter formatter{{"points", Kind::cloud, {"x0"}}, {{0}}, MassKind::fraction};
  BOOST_TEST(formatter.format_rule({0, Box{}}, 0.9996) == "over 99.96% of points in all");
}

BOOST_AUTO_TEST_SUITE_END()
