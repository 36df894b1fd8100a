#include <ballast/api/stored_region_test.hpp>
#include <ballast/core/error.hpp>
#include <ballast/core/random.hpp>
#include <ballast/formats/hdf5/tree_file.hpp>
#include <ballast/regions/rule_formatter.hpp>
#include <ballast/report/sections/measure_figures.hpp>
#include <ballast/report/tested_regions.hpp>

#include <algorithm>
#include <cmath>

namespace ballast {
namespace {

// Item indices, with the axis label of each.
struct ItemSelection {
  std::vector<size_t> items;
  StringVector names;
};

ItemSelection subsample_evenly(const ItemSelection& all_items) {
  const size_t count = std::min<size_t>(all_items.items.size(), 100);
  ItemSelection selection;
  for (size_t i = 0; i < count; ++i) {
    selection.items.push_back(all_items.items[i * all_items.items.size() / count]);
    selection.names.push_back(all_items.names[i * all_items.items.size() / count]);
  }
  return selection;
}

DoubleVector read_selected_cells(const hdf5::Group& group, const std::string& name,
                                 const ItemSelection& rows, const ItemSelection& columns) {
  const hdf5::Shape shape = group.read_shape(name);
  if (shape.size() != 2 || shape[1] <= std::ranges::max(columns.items))
    throw InputError("{}: the shape of the matrix does not match the item count",
                     group.format_path(name));
  DoubleVector cells;
  DoubleVector row(shape[1]);
  for (const size_t item : rows.items) {
    group.read_rows(name, item, row);
    for (const size_t column : columns.items) cells.push_back(row[column]);
  }
  return cells;
}

}  // namespace

void show_distances(ReportPage& page, const CaseResults& results) {
  const hdf5::Group group = results.get_group();
  const std::vector<ItemClass> classes = group_items_by_class(results);
  const StringVector ids = read_arrays(group.open_group("items"), {"id"}).get_strings("id");
  ItemSelection all_items;
  for (const auto& [name, items] : classes) {
    all_items.items.append_range(items);
    for (const size_t item : items)
      all_items.names.push_back(classes.size() > 1 ? name : ids.at(item));
  }
  const ItemSelection rows = subsample_evenly(all_items);
  ItemSelection columns = rows;
  const bool has_against_items = group.contains("against_ids");
  if (has_against_items) {
    const StringVector against_ids = read_arrays(group, {"against_ids"}).get_strings("against_ids");
    columns = subsample_evenly({make_iota(against_ids.size()), against_ids});
  }
  const std::string label = classes.size() > 1 ? "item, by class" : "item";
  for (const std::string name : {"distances", "gram"}) {
    if (!group.contains(name) || rows.items.empty() || columns.items.empty()) continue;
    const DoubleVector cells = read_selected_cells(group, name, rows, columns);
    const bool are_finite = std::ranges::all_of(cells, [](double x) { return std::isfinite(x); });
    page.add_figure(
        name,
        fmt::format("The {} of {} of the {} items.{}", name == "gram" ? "Gram matrix" : name,
                    rows.items.size(), ids.size(), are_finite ? "" : " Blank cells are infinite."),
        {{{.x = {.label = has_against_items ? "item of 'against'" : label,
                 .categories = columns.names},
           .y = {.label = label, .categories = rows.names},
           .marks = {plot::make_matrix_heat_map(cells, columns.items.size(),
                                                name == "gram" ? "kernel" : "distance")}}},
         1,
         400,
         400});
  }
  show_diagrams(page, results);
}

void show_permutation_test(ReportPage& page, const CaseResults& results) {
  const DataTree permutation_data = read_arrays(results.get_group(), {"null_distribution"});
  const DataTree task{.attributes = results.get_task(0).read_attributes()};
  const plot::ReferenceLine observed{plot::ReferenceLine::Orientation::y,
                                     results.get_metric("statistic").mean,
                                     {1, "observed: p = " + results.make_cell("p_value").text}};
  page.add_figure(
      "permutations",
      "The observed test statistic and its null distribution under label permutation.",
      {{{.x = {task.get_string("statistic")},
         .y = {.label = "permutations", .integer_ticks = true},
         .empty_message = "no finite values",
         .marks = {plot::make_histogram(permutation_data.get_doubles("null_distribution"),
                                        {0, "permuted labels"}),
                   observed}}}});
  show_diagrams(page, results);
}

void show_region_test(ReportPage& page, const CaseResults& results) {
  const hdf5::Group task = results.get_task(0);
  const StoredRegionTest test(results.read_config(), task);
  const std::vector<RuleFormatter>& formatters = test.formatters;
  const RegionSpace& space = test.space;
  std::vector<Region> regions = test.regions;
  const StringVector& classes = test.task.get_strings("classes");
  const DoubleVector& p_values = test.task.get_doubles("p_values", regions.size());
  const DoubleVector& means = test.task.get_doubles("class_means", classes.size() * regions.size());
  const double significance_level = test.config["level"].as_double();

  std::vector<size_t> order = test.ranking;
  order.resize(std::min<size_t>(order.size(), 5));
  if (task.contains("top_regions")) {
    const auto top_regions =
        deserialise_regions(hdf5::read_tree(task.open_group("top_regions")), space.channels);
    order = read_arrays(task, {"top_region_indices"})
                .get_indices("top_region_indices", top_regions.size(), regions.size());
    for (size_t i = 0; i < order.size(); ++i) regions[order[i]] = top_regions[i];
  }
  PrintedTable table{
      "The most significant regions",
      {"region", "adjusted p", "significant", "class with highest mass", "definition"}};
  std::vector<DrawnRegion> drawn_regions;
  for (const size_t r : order) {
    const RuleFormatter& formatter = formatters[regions[r].channel];
    Region printed = formatter.to_printed(regions[r]);
    // The stored bounds have few digits only in model coordinates.
    if (printed != make_identity_formatter(space, printed.channel).to_printed(regions[r]))
      printed = round_printed_region(std::move(printed));
    const size_t max_mass_class = std::ranges::max(
        make_iota(classes.size()), {}, [&](size_t k) { return means[k * regions.size() + r]; });
    drawn_regions.push_back(
        {regions[r], {max_mass_class, "highest mass in " + classes[max_mass_class]}});
    table.rows.push_back({Cell::from_value(static_cast<double>(drawn_regions.size())),
                          Cell::from_value(p_values[r], not_a_number, -2),
                          {p_values[r] <= significance_level ? "yes" : "no"},
                          {classes[max_mass_class]},
                          {formatter.describe_region(printed).text}});
  }
  if (task.contains("is_searched")) {
    const DataTree origins = read_arrays(task, {"is_searched", "tested_item_counts"});
    const auto is_searched = origins.get_indices("is_searched", regions.size(), 2);
    const auto item_counts = origins.get_indices("tested_item_counts", regions.size(), INT64_MAX);
    table.header.emplace_back("origin");
    for (size_t i = 0; i < order.size(); ++i) {
      table.rows[i].push_back(
          {is_searched[order[i]] == 1
               ? fmt::format("searched; tested on {} held-out items", item_counts[order[i]])
               : fmt::format("random; tested on {} items", item_counts[order[i]])});
    }
  }
  page.add_table(table);
  show_regions(page, task, formatters, drawn_regions);
  page.add_figure("p-values", "The adjusted p-values of all regions.",
                  {{{.x = {.label = "adjusted p-value", .low = 0, .high = 1},
                     .y = {.label = "regions", .integer_ticks = true},
                     .marks = {plot::make_histogram(p_values, {0, "regions"}),
                               plot::ReferenceLine{plot::ReferenceLine::Orientation::y,
                                                   significance_level,
                                                   {1, "significance level"}}}}}});
  show_barcodes(page, results);
}

}  // namespace ballast
