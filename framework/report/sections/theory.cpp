#include <ballast/core/string_utils.hpp>
#include <ballast/report/sections/sections.hpp>

#include <algorithm>
#include <cmath>

namespace ballast {
namespace {

struct Quantity {
  std::string metric;  ///< with several classes, the common prefix of their metric names
  std::string label;
};

// Plots one line per class and per combination of the other swept keys. `series_by_label` keeps the
// colours consistent between panels.
std::optional<plot::Panel> make_class_curves(const StudyResults& study, const Quantity& quantity,
                                             std::map<std::string, size_t>& series_by_label) {
  constexpr size_t max_line_count = 15;
  std::optional<plot::Panel> panel;
  for (const std::string& metric : study.get_metric_names()) {
    if (metric != quantity.metric && !metric.starts_with(quantity.metric + "_")) continue;
    std::optional<plot::Panel> curves = make_metric_curves(study, metric);
    if (!curves) break;
    if (!panel) panel = plot::Panel{.x = curves->x, .y = {quantity.label}};
    for (plot::Mark& mark : curves->marks) {
      auto& line = std::get<plot::Line>(mark);
      if (std::ranges::none_of(line.y, [](double y) { return std::isfinite(y); })) continue;
      StringVector names{metric.substr(quantity.metric.size()), line.style.label};
      if (!names[0].empty()) names[0].replace(0, 1, "class ");
      std::erase(names, "");
      line.style = {series_by_label.try_emplace(join(names), series_by_label.size()).first->second,
                    join(names)};
      if (panel->marks.size() == max_line_count) {
        panel->title = fmt::format("The first {} curves", max_line_count);
        break;
      }
      panel->add(std::move(line));
    }
  }
  return panel;
}

plot::Figure make_curve_figure(const StudyResults& study, const std::vector<Quantity>& quantities) {
  plot::Figure figure{.width = 280, .height = 220};
  std::map<std::string, size_t> series_by_label;
  for (const Quantity& quantity : quantities) {
    if (auto panel = make_class_curves(study, quantity, series_by_label))
      figure.panels.push_back(std::move(*panel));
  }
  return figure;
}

// Without a numeric swept key `curves` is empty; a single case then gets a histogram of the values
// that its mean summarises.
void show_curves_or_histogram(ReportPage& page, const StudyResults& study,
                              const plot::Figure& curves, const std::string& caption,
                              const Quantity& histogram_quantity, const std::string& count_label) {
  if (!curves.panels.empty()) return page.add_figure("curves", caption, curves);
  if (study.cases.size() > 1) return show_score_by_case(page, study);
  const DataTree arrays = read_arrays(study.cases.front().get_group(), {histogram_quantity.metric});
  page.add_figure(
      "values", "The distribution of the values that are averaged.",
      {{{.x = {histogram_quantity.label},
         .y = {.label = count_label, .integer_ticks = true},
         .marks = {plot::make_histogram(arrays.get_doubles(histogram_quantity.metric), {})}}}});
}

}  // namespace

void show_rademacher(ReportPage& page, const StudyResults& results) {
  plot::Figure figure = make_curve_figure(results, {{"complexity", "Rademacher complexity"},
                                                    {"constant", "ratio to the theorem's rate"}});
  if (figure.panels.size() == 2) {
    figure.panels[0].y.scale = figure.panels[0].x.scale;
    figure.panels[1].y.low = 0;
  }
  show_curves_or_histogram(
      page, results, figure,
      "The complexity of balls, and its ratio to the root mean square of the masses times "
      "sqrt((dimension + 1) / items).",
      {"correlations", "largest correlation of a ball with the signs"}, "sign vectors");
}

void show_diagram_limit(ReportPage& page, const StudyResults& results) {
  show_curves_or_histogram(
      page, results,
      make_curve_figure(results, {{"mass", "rescaled mass"},
                                  {"ratio", "ratio to the first class"},
                                  {"integral", "integral of the squared density"}}),
      "The rescaled mass in the rectangle, and the density estimates derived from it.",
      {"rescaled_masses", "rescaled mass"}, "items");
}

void show_stability(ReportPage& page, const StudyResults& results) {
  show_curves_or_histogram(
      page, results, make_curve_figure(results, {{"distance", "distance to the noisy copy"}}),
      "The mean distance between an item and its noisy copy, after the pipeline.",
      {"distances", "distance to the noisy copy"}, "items");
}

}  // namespace ballast
