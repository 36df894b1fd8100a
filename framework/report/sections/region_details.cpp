#include <ballast/core/error.hpp>
#include <ballast/formats/hdf5/ragged.hpp>
#include <ballast/formats/hdf5/tree_file.hpp>
#include <ballast/measure/transforms.hpp>
#include <ballast/regions/shape_operations.hpp>
#include <ballast/report/point_sample.hpp>
#include <ballast/report/sections/region_details.hpp>
#include <ballast/report/sections/region_view.hpp>

#include <algorithm>
#include <cmath>
#include <set>

namespace ballast {
namespace {

// Returns the mean of the measures of all classes but `excluded_class`.
ClassMeasure average_other_classes(const std::vector<Measure>& measures,
                                   const StringVector& classes, size_t excluded_class) {
  if (classes.size() == 2)
    return {measures[1 - excluded_class], {1 - excluded_class, classes[1 - excluded_class]}};
  ClassMeasure mean{{measures.front().dimension}, {plot::neutral_series, "other classes"}};
  for (size_t k = 0; k < classes.size(); ++k) {
    if (k != excluded_class) append_points(mean.points, measures[k]);
  }
  for (double& weight : mean.points.weights) weight /= static_cast<double>(classes.size() - 1);
  return mean;
}

struct ItemMass {
  double mass = 0;
  double target = 0;
  bool is_test = false;
};

class RegionDetails {
 public:
  RegionDetails(const hdf5::Group& task, const CasePredictions& held_out)
      : group_(task.open_group("region_sample")),
        held_out_(held_out),
        sampled_classes_(
            read_arrays(task.open_group("sample"), {"classes"}).get_strings("classes")),
        test_items_(std::from_range, read_arrays(task, {"test_items"}).get_int64s("test_items")) {}

  void show_views(ReportPage& page, const Rule& rule, const RuleFormatter& formatter,
                  size_t stored_index, size_t region_number) const {
    const size_t class_count = sampled_classes_.size();
    const std::optional<size_t> rule_class = find_rule_class(rule, held_out_.classes);
    // In regression, the upper tercile is compared with the lower one.
    size_t k = rule_class.value_or(class_count - 1);
    if (!group_.contains(std::to_string(stored_index)) || class_count < 2 || k >= class_count)
      return;
    if (class_count == 2) k = 0;  // the panels of all regions are in the same order
    const hdf5::Group views = group_.open_group(std::to_string(stored_index));
    const size_t dimension = formatter.channel.axes.size();
    plot::Figure figure{.column_count = 3, .width = 260, .height = 240};
    bool has_other_bounds = false;
    for (const std::string& name : views.list_children()) {
      const hdf5::RaggedReader reader(views.open_group(name));
      if (reader.get_item_count() != class_count || reader.get_dimension() > 2)
        throw InputError("{}: expected {} measures on 1 or 2 axes", views.format_path(name),
                         class_count);
      const auto axes = read_arrays(views.open_group(name), {"axis_indices"})
                            .get_indices("axis_indices", reader.get_dimension(), dimension);
      for (size_t axis = 0; axis < dimension; ++axis)
        has_other_bounds |=
            !std::ranges::contains(axes, axis) && project_region(rule.region, axis).is_bounded();
      const std::vector<Measure> measures = reader.read(0, class_count);
      figure.panels.append_range(make_view_panels(
          rule.region, formatter, axes, {measures[k], {k, sampled_classes_[k]}},
          rule_class || class_count == 2 ? average_other_classes(measures, sampled_classes_, k)
                                         : ClassMeasure{measures[0], {0, sampled_classes_[0]}}));
    }
    if (figure.panels.size() == 1) figure.width = 520;
    page.add_figure(
        fmt::format("region-{}", region_number),
        fmt::format(
            "Region {} of '{}', over the mean density of the {}points of training items.{}{}",
            region_number, formatter.channel.name,
            is_diagram(formatter.channel.kind) && !has_other_bounds ? "finite " : "",
            has_other_bounds
                ? " Only points within the region's bounds on the other axes are shown."
                : "",
            figure.panels.size() > 1
                ? " The densities share a log scale. The difference has the colour of the "
                  "denser class, "
                  "is relative to the local density, and omits sampling noise."
                : ""),
        figure);
  }

  void show_masses(ReportPage& page, const Rule& rule, const RuleFormatter& formatter,
                   size_t stored_index, size_t stored_count, size_t region_number) const {
    const bool is_fraction =
        rule.region.weighting == Weighting::share ||
        (rule.region.weighting == Weighting::mass && formatter.mass_kind == MassKind::fraction);
    const bool is_count = formatter.is_count(rule.region);
    const double threshold =
        is_count ? std::floor(rule.printed.threshold) + 0.5 : rule.printed.threshold;
    const std::vector<ItemMass> masses = read_masses(stored_index, stored_count);
    plot::Panel panel = held_out_.classes.empty() ? plot_by_target(masses) : plot_by_class(masses);
    panel.x = {.label = is_fraction ? "points in the region (%)"
                        : is_count  ? "points in the region"
                        : rule.region.weighting == Weighting::excess
                            ? "total excess over the boundary"
                        : rule.region.weighting == Weighting::persistence
                            ? "total persistence in the region"
                            : "mass in the region",
               .integer_ticks = is_count,
               .to_tick_value = [scale = is_fraction ? 100.0 : 1.0](double root) {
                 return scale * root * std::max(root, 0.0);
               }};
    panel.add(plot::ReferenceLine{plot::ReferenceLine::Orientation::y,
                                  std::sqrt(std::max(threshold, 0.0)),
                                  {plot::neutral_series, "threshold", true}});
    const auto row_count = static_cast<double>(panel.y.categories.size());
    page.add_figure(
        fmt::format("region-{}-masses", region_number),
        fmt::format("The mass in region {} of {} items, on a square-root scale. Large markers are "
                    "test items; small ones are training items, on which the region was chosen.",
                    region_number, masses.size()),
        {{panel}, 1, 620, row_count == 0 ? 240 : std::clamp(55 * row_count, 110.0, 340.0)});
  }

 private:
  [[nodiscard]] std::vector<ItemMass> read_masses(size_t stored_index, size_t stored_count) const {
    const DataTree arrays = read_arrays(group_, {"items", "masses"});
    const auto items =
        arrays.get_indices("items", arrays.get_int64s("items").size(), held_out_.targets.size());
    const DoubleVector& values = arrays.get_doubles("masses", items.size() * stored_count);
    std::vector<ItemMass> masses;
    for (size_t i = 0; i < items.size(); ++i) {
      masses.push_back({values[i * stored_count + stored_index], held_out_.targets[items[i]],
                        test_items_.contains(checked_cast<std::int64_t>(items[i]))});
    }
    return masses;
  }

  [[nodiscard]] static plot::Panel plot_by_target(const std::vector<ItemMass>& masses) {
    plot::Scatter training{.style = {plot::neutral_series, "training items"}, .radius = 1.6};
    plot::Scatter test{.style = {0, "test items"}, .radius = 3};
    for (const auto& [mass, target, is_test] : masses) {
      (is_test ? test : training).x.push_back(std::sqrt(mass));
      (is_test ? test : training).y.push_back(target);
    }
    return {.y = {"true value"}, .marks = {training, test}};
  }

  [[nodiscard]] plot::Panel plot_by_class(const std::vector<ItemMass>& masses) const {
    plot::Panel panel{.y = {.categories = held_out_.classes}};
    panel.y.categories.resize(std::min(held_out_.classes.size(), max_drawn_class_count));
    for (size_t k = 0; k < panel.y.categories.size(); ++k) {
      plot::Scatter training{.style = {k}, .radius = 1.6};
      plot::Scatter test{.style = {k}, .radius = 3};
      for (const auto& [mass, target, is_test] : masses) {
        if (target != static_cast<double>(k)) continue;
        plot::Scatter& scatter = is_test ? test : training;
        // Multiples of the golden ratio spread the markers evenly over half a row.
        const double jitter = std::fmod(0.618034 * static_cast<double>(scatter.x.size()), 1.0);
        scatter.x.push_back(std::sqrt(mass));
        scatter.y.push_back(target + (is_test ? 1 : -1) * (0.05 + 0.3 * jitter));
      }
      panel.add(std::move(training));
      panel.add(std::move(test));
    }
    return panel;
  }

  hdf5::Group group_;
  const CasePredictions& held_out_;
  StringVector sampled_classes_;
  std::set<std::int64_t> test_items_;
};

}  // namespace

std::optional<size_t> find_rule_class(const Rule& rule, const StringVector& classes) {
  for (size_t k = 0; k < classes.size(); ++k) {
    if (rule.effect == "for " + classes[k] || rule.effect == "against " + classes[k]) return k;
  }
  return std::nullopt;
}

void show_region_details(ReportPage& page, const hdf5::Group& task, const CasePredictions& held_out,
                         const std::vector<RuleFormatter>& formatters,
                         const std::vector<Rule>& rules) {
  if (!task.contains("region_sample")) return;
  Channels channels;
  for (const RuleFormatter& formatter : formatters) channels.push_back(formatter.channel);
  const std::vector<Region> stored_regions =
      deserialise_regions(hdf5::read_tree(task.open_group("region_sample/regions")), channels);
  const RegionDetails details(task, held_out);
  for (size_t r = 0; r < std::min(rules.size(), stored_regions.size()); ++r) {
    const Rule& rule = rules[r];
    const size_t index = std::ranges::find(stored_regions, rule.region) - stored_regions.begin();
    if (index == stored_regions.size()) continue;
    const RuleFormatter& formatter = formatters[rule.region.channel];
    page.add_heading(fmt::format("Region {}, {}: {}", r + 1, rule.effect, rule.description));
    details.show_views(page, rule, formatter, index, r + 1);
    details.show_masses(page, rule, formatter, index, stored_regions.size(), r + 1);
  }
}

}  // namespace ballast
