#include <ballast/report/tested_regions.hpp>
#include <ballast/report/text_table.hpp>

#include "commands/explain_regions.hpp"

#include <algorithm>

namespace ballast {

RegionListing list_tested_regions(const StoredRegionTest& test, size_t max_count) {
  const DataTree& task = test.task;
  const std::vector<Region>& regions = test.regions;
  const StringVector& classes = task.get_strings("classes");
  const DoubleVector& statistics = task.get_doubles("statistics", regions.size());
  const DoubleVector& p_values = task.get_doubles("p_values", regions.size());
  const DoubleVector& means = task.get_doubles("class_means", classes.size() * regions.size());

  const double level = test.config["level"].as_double();
  const double p_value = std::ranges::fold_left(p_values, 1.0, std::ranges::min);
  const auto significant_count =
      std::ranges::count_if(p_values, [&](double value) { return value <= level; });
  RegionListing listing{
      .verdict =
          fmt::format("{} at level {}; the lowest adjusted p-value is {:.2g}.",
                      significant_count == 0
                          ? "No better than chance: no region differs"
                          : fmt::format("Better than chance: {} regions differ", significant_count),
                      level, p_value),
      .summary = {{"p_value", p_value}, {"level", level}},
      .classes = classes,
      .column_names = {"rank", "description", "statistic", "p_value", "origin"}};
  // Format 1 has no searched regions.
  const std::vector<size_t> is_searched = task.arrays.contains("is_searched")
                                              ? task.get_indices("is_searched", regions.size(), 2)
                                              : std::vector<size_t>(regions.size());
  std::vector<size_t> order = test.ranking;
  order.resize(std::min(max_count, order.size()));
  std::vector<StringVector> table{{"rank", "statistic", "adjusted p", "origin"}};
  table[0].append_range(format_class_mean_headings(classes));
  table[0].emplace_back("region");
  for (const size_t r : order) {
    const RuleFormatter& formatter = test.formatters[regions[r].channel];
    const Region printed = formatter.to_printed(regions[r]);
    const std::string description = formatter.describe_region(round_printed_region(printed)).text;
    DoubleVector class_means(classes.size());
    for (size_t k = 0; k < classes.size(); ++k) class_means[k] = means[k * regions.size() + r];
    const std::string origin = is_searched[r] == 1 ? "searched" : "random";
    table.push_back({std::to_string(table.size()), fmt::format("{:.3f}", statistics[r]),
                     fmt::format("{:.2g}", p_values[r]), origin});
    table.back().append_range(format_class_means(classes, class_means));
    table.back().push_back(description);
    listing.rows.push_back({formatter.describe_region(printed),
                            {static_cast<double>(listing.rows.size() + 1), description,
                             statistics[r], p_values[r], origin},
                            std::move(class_means)});
  }
  listing.text = fmt::format(
      "region_test: {} regions{}\n{}\n\n{}\nBounds are rounded to {} digits; `--format json` "
      "prints "
      "them exactly.\n",
      regions.size(), task.attributes.contains("design") ? "; " + task.get_string("design") : "",
      listing.verdict, format_table(table), tested_region_digits);
  return listing;
}

}  // namespace ballast
