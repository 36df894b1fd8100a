#include <ballast/core/random.hpp>
#include <ballast/formats/hdf5/tree_file.hpp>
#include <ballast/regions/rule_formatter.hpp>
#include <ballast/report/sections/measure_figures.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace ballast {
namespace {

// Draws the points or vertices of one example item, and highlights its birth and death simplices.
class ExampleRenderer {
 public:
  explicit ExampleRenderer(const DataTree& example)
      : example_(example), coordinates_(example.get_doubles("places")) {}

  [[nodiscard]] plot::Panel make_panel() const {
    const double bar_count = example_.get_double("bars");
    plot::Panel panel{
        .title = fmt::format("{} ({}): {} bar{}", example_.get_string("id"),
                             example_.get_string("label"), bar_count, bar_count == 1 ? "" : "s"),
        .equal_scales = true};
    const std::vector<size_t> all_points = make_iota(coordinates_.size() / 2);
    if (example_.arrays.contains("edges")) {
      panel.x.label = panel.y.label = "layout";
      panel.add(make_simplex_edges(get_vertex_indices("edges"), 2, {plot::neutral_series}, 0.6));
      panel.add(make_scatter(all_points, {plot::neutral_series}, 2));
      panel.add(make_scatter(get_vertex_indices("dies"), {0, "dies (larger value)"}, 6));
      panel.add(make_scatter(get_vertex_indices("born"), {1, "born (smaller value)"}, 3.5));
      return panel;
    }
    panel.x.label = append_unit(example_.get_strings("axes").at(0), example_.get_string("unit"));
    panel.y.label = append_unit(example_.get_strings("axes").at(1), example_.get_string("unit"));
    panel.add(make_scatter(all_points, {plot::neutral_series}, all_points.size() > 200 ? 0.9 : 2));
    panel.add(make_simplex_edges(get_vertex_indices("dies"), 3, {0, "dies"}, 1.5));
    panel.add(make_simplex_edges(get_vertex_indices("born"), 3, {1, "born"}, 3));
    return panel;
  }

 private:
  [[nodiscard]] std::vector<size_t> get_vertex_indices(const std::string& name) const {
    return example_.get_indices(name, example_.get_int64s(name).size(), coordinates_.size() / 2);
  }

  [[nodiscard]] plot::Scatter make_scatter(std::vector<size_t> points, plot::Style style,
                                           double radius) const {
    points.erase(std::ranges::unique(points).begin(), points.end());
    plot::Scatter scatter{.style = std::move(style), .radius = radius};
    for (const size_t point : points) {
      scatter.x.push_back(coordinates_[2 * point]);
      scatter.y.push_back(coordinates_[2 * point + 1]);
    }
    return scatter;
  }

  // Returns the edges of the simplices in `points`, which holds `vertices_per_simplex` consecutive
  // indices per simplex.
  [[nodiscard]] plot::Segments make_simplex_edges(std::span<const size_t> points,
                                                  size_t vertices_per_simplex, plot::Style style,
                                                  double width) const {
    plot::Segments segments{.style = std::move(style), .width = width};
    for (size_t i = 0; i < points.size(); ++i) {
      for (size_t j = i - i % vertices_per_simplex; j < i; ++j) {
        if (points[i] == points[i - 1]) continue;
        segments.endpoints.push_back({coordinates_[2 * points[i]], coordinates_[2 * points[i] + 1],
                                      coordinates_[2 * points[j]],
                                      coordinates_[2 * points[j] + 1]});
      }
    }
    return segments;
  }

  const DataTree& example_;
  const DoubleVector& coordinates_;
};

}  // namespace

void show_origins(ReportPage& page, const CaseResults& results) {
  if (!results.get_group().contains("tasks/0/origins")) return;
  const DataTree origins = hdf5::read_tree(results.get_group().open_group("tasks/0/origins"));
  for (const auto& [region_number, region] : origins.groups) {
    plot::Figure figure{.width = 240, .height = 240};
    for (const auto& [name, example] : region.groups)
      figure.panels.push_back(ExampleRenderer(example).make_panel());
    page.add_figure(
        "origins-" + region_number,
        fmt::format("Region {} in the input data of some test items: the birth and death locations "
                    "of the longest bars inside it. Rule: {}.",
                    region_number, region.get_string("rule")),
        figure);
  }
}

}  // namespace ballast
