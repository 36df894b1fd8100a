#include <ballast/api/model_file.hpp>
#include <ballast/core/string_utils.hpp>
#include <ballast/estimators/model_rules.hpp>
#include <ballast/formats/hdf5/ragged.hpp>
#include <ballast/formats/hdf5/tree_file.hpp>
#include <ballast/measure/transforms.hpp>
#include <ballast/report/point_sample.hpp>
#include <ballast/report/sections/measure_figures.hpp>

#include <fmt/core.h>

#include <algorithm>

// Figures with one column per case of a short sweep, and one row per class.
namespace ballast {
namespace {

constexpr size_t max_case_count = 5;
constexpr size_t max_class_count = 3;
constexpr size_t max_first_item_point_count = 1000;

using PanelColumn = std::vector<plot::Panel>;

// Prefixes each numeric swept value with the last component of its key.
std::string format_case_title(const StudyResults& study, const CaseResults& case_results) {
  StringVector values = case_results.swept_values;
  for (size_t k = 0; k < values.size(); ++k) {
    const std::string& key = study.swept_keys[k];
    if (parse_double(values[k])) values[k].insert(0, key.substr(key.rfind('.') + 1) + " ");
  }
  return join(values);
}

// Returns an empty figure unless `make_column` returns a non-empty column of the same length for
// every case.
plot::Figure make_comparison_figure(
    const StudyResults& study, const std::function<PanelColumn(const CaseResults&)>& make_column) {
  if (study.cases.size() < 2 || study.cases.size() > max_case_count) return {};
  std::vector<PanelColumn> columns;
  for (const CaseResults& case_results : study.cases) {
    if (case_results.get_task_count() == 0) return {};
    PanelColumn& column = columns.emplace_back(make_column(case_results));
    if (column.empty() || column.size() != columns.front().size()) return {};
    for (plot::Panel& panel : column)
      panel.title =
          format_case_title(study, case_results) + (column.size() > 1 ? ": " + panel.title : "");
  }
  plot::Figure figure{.column_count = columns.size(), .width = 190, .height = 190};
  for (size_t row = 0; row < columns.front().size(); ++row) {
    for (PanelColumn& column : columns) figure.panels.push_back(std::move(column[row]));
  }
  return figure;
}

// Plots the first item of each class: all its diagrams in one panel, or its first cloud.
PanelColumn plot_first_items(const CaseResults& results, Kind kind) {
  constexpr size_t max_channel_count = 4;
  const std::string group_name = kind == Kind::diagram ? "diagrams" : "measures";
  const std::vector<ItemClass> classes = group_items_by_class(results);
  if (!results.get_group().contains(group_name) || classes.size() > max_class_count) return {};
  PanelColumn column;
  for (size_t series_index = 0;
       const std::string& name : results.get_group().open_group(group_name).list_children()) {
    const hdf5::RaggedReader reader(results.get_group().open_group(group_name).open_group(name));
    const Channel channel = reader.read_channel(name);
    if (channel.kind != kind || channel.axes.size() < 2 ||
        reader.get_item_count() <= classes.back().items[0])
      continue;
    for (size_t k = 0; k < classes.size(); ++k) {
      const size_t item = classes[k].items.front();
      Measure points{reader.get_dimension()};
      add_sample(points, reader.read_concatenated(item, item + 1), kind, max_first_item_point_count,
                 Seed(item));
      if (series_index == 0) {
        column.push_back(make_measure_panel({points.dimension}, channel, 0, 1, {}));
        column[k].marks.clear();
        column[k].title = classes[k].name;
        column[k].equal_scales = true;
        if (kind == Kind::diagram) column[k].add(plot::ReferenceLine{});
      }
      column[k].add(
          plot::Scatter{ballast::extract_column(points, 0), ballast::extract_column(points, 1),
                        kind == Kind::diagram ? plot::Style{series_index, name} : plot::Style{k},
                        kind == Kind::diagram || points.size() < 200 ? 2 : 1.2});
    }
    if (++series_index == (kind == Kind::diagram ? max_channel_count : 1)) break;
  }
  return column;
}

// `series_by_effect` is shared between cases, so that an effect has the same colour in all of them.
PanelColumn plot_top_regions(const CaseResults& results,
                             std::map<std::string, size_t>& series_by_effect) {
  constexpr size_t max_drawn_regions = 4;
  const hdf5::Group task = results.get_task(0);
  if (!task.contains("sample")) return {};
  const StringVector classes =
      read_arrays(task.open_group("sample"), {"classes"}).get_strings("classes");
  if (classes.size() > max_class_count) return {};
  const Model model = load_model(hdf5::read_tree(task.open_group("model")));
  const std::vector<Rule> rules = list_top_rules(model, max_drawn_regions);
  if (rules.empty()) return {};
  const size_t channel_index = rules.front().region.channel;
  const Channel& channel = model.predictor->get_channels()[channel_index];
  const hdf5::RaggedReader reader(
      task.open_group("sample").open_group(std::to_string(channel_index)));
  if (channel.axes.size() != 2 || reader.get_dimension() != 2 ||
      reader.get_item_count() != classes.size())
    return {};
  PanelColumn column;
  for (const Measure& points : reader.read(0, classes.size())) {
    plot::Panel panel = make_measure_panel(points, channel, 0, 1, {plot::neutral_series, "points"});
    panel.title = classes[column.size()];
    for (size_t r = 0; r < rules.size(); ++r) {
      if (rules[r].region.channel != channel_index) continue;
      const size_t series_index =
          series_by_effect.try_emplace(rules[r].effect, series_by_effect.size()).first->second;
      panel.add(make_planar_outline({rules[r].region, {series_index, rules[r].effect}}, r + 1));
    }
    column.push_back(std::move(panel));
  }
  plot::share_axes(column);
  return column;
}

}  // namespace

void show_measures_by_case(ReportPage& page, const StudyResults& results) {
  bool is_shown = false;
  for (const Kind kind : {Kind::cloud, Kind::diagram}) {
    plot::Figure figure = make_comparison_figure(results, [&](const CaseResults& case_results) {
      return plot_first_items(case_results, kind);
    });
    if (figure.panels.empty()) continue;
    plot::share_axes(figure.panels);
    page.add_figure(
        fmt::format("{}s-by-case", to_string(kind)),
        fmt::format("By {}: the first item of each class, with up to {} finite points of {}.",
                    join(results.swept_keys), max_first_item_point_count,
                    kind == Kind::cloud ? "its cloud" : "each diagram"),
        figure);
    is_shown = true;
  }
  if (!is_shown) show_score_by_case(page, results);
}

void show_models_by_case(ReportPage& page, const StudyResults& results) {
  show_score_by_case(page, results);
  std::map<std::string, size_t> series_by_effect;
  const plot::Figure figure = make_comparison_figure(results, [&](const CaseResults& case_results) {
    return plot_top_regions(case_results, series_by_effect);
  });
  if (figure.panels.empty()) return;
  page.add_figure("regions-by-case",
                  fmt::format("By {}: up to four of the most important regions of the first task's "
                              "model, over a sample of the points of each class.",
                              join(results.swept_keys)),
                  figure);
}

}  // namespace ballast
