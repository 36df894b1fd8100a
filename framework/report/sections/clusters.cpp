#include <ballast/core/error.hpp>
#include <ballast/formats/hdf5/tree_file.hpp>
#include <ballast/report/point_sample.hpp>
#include <ballast/report/sections/measure_figures.hpp>

#include <algorithm>

namespace ballast {
namespace {

constexpr size_t max_embedded_point_count = 3000;
constexpr size_t max_listed_outlier_count = 10;

class ClusterRenderer {
 public:
  explicit ClusterRenderer(const CaseResults& results)
      : results_(results),
        task_(hdf5::read_tree(results.get_task(0))),
        items_(read_arrays(results.get_group().open_group("items"), {"id"})) {
    if (!task_.arrays.contains("cluster")) return;
    clusters_.resize(task_.get_int64s("medoids").size());
    for (size_t c = 0; c < clusters_.size(); ++c) clusters_[c].name = fmt::format("cluster {}", c);
    const auto assignments = task_.get_indices("cluster", get_ids().size(), clusters_.size());
    for (size_t i = 0; i < assignments.size(); ++i) clusters_[assignments[i]].items.push_back(i);
  }

  void show(ReportPage& page) const {
    const std::vector<ItemClass> classes = group_items_by_class(results_);
    if (task_.arrays.contains("embedding_1")) {
      if (!clusters_.empty()) show_embedding(page, "cluster", clusters_);
      if (clusters_.empty() || classes.size() > 1) show_embedding(page, "label", classes);
    }
    if (!clusters_.empty()) {
      show_cluster_table(page, classes);
      show_silhouettes(page);
    }
    if (task_.arrays.contains("outlier_score")) show_outlier_scores(page);
  }

 private:
  [[nodiscard]] const StringVector& get_ids() const { return items_.get_strings("id"); }

  // Returns the items with the highest outlier scores, in decreasing order.
  [[nodiscard]] std::vector<size_t> list_top_outliers() const {
    const DoubleVector& scores = task_.get_doubles("outlier_score", get_ids().size());
    std::vector<size_t> order = make_iota(scores.size());
    std::ranges::stable_sort(order, std::greater(), [&](size_t i) { return scores[i]; });
    order.resize(std::min(order.size(), max_listed_outlier_count));
    return order;
  }

  void show_embedding(ReportPage& page, const std::string& name,
                      const std::vector<ItemClass>& groups) const {
    const size_t item_count = get_ids().size();
    const DoubleVector& x = task_.get_doubles("embedding_1", item_count);
    const DoubleVector y = task_.arrays.contains("embedding_2")
                               ? task_.get_doubles("embedding_2", item_count)
                               : DoubleVector(item_count);
    const DoubleVector& fractions = task_.get_doubles("variance_fractions");
    const auto make_axis = [&](size_t axis) -> plot::Axis {
      if (axis >= fractions.size()) return {};
      return {fmt::format("axis {} ({:.0f}% of the variance)", axis + 1, 100 * fractions[axis])};
    };
    plot::Panel panel{.x = make_axis(0), .y = make_axis(1), .equal_scales = true};
    const auto outlier_flags = task_.arrays.contains("is_outlier")
                                   ? task_.get_indices("is_outlier", item_count, 2)
                                   : std::vector<size_t>(item_count);
    const auto add_points = [&](std::span<const size_t> items, const plot::Style& style) {
      plot::Scatter inliers{.style = style};
      plot::Scatter outliers{.style = {style.series}, .radius = 6};
      // Each group is thinned equally, but a small one stays visible.
      const size_t stride = std::min(ceil_div(item_count, max_embedded_point_count),
                                     1 + items.size() / max_listed_outlier_count);
      for (size_t i = 0; i < items.size(); ++i) {
        const bool is_outlier =
            outlier_flags[items[i]] == 1 && outliers.x.size() < max_embedded_point_count / 10;
        if (!is_outlier && i % stride != 0) continue;
        (is_outlier ? outliers : inliers).x.push_back(x[items[i]]);
        (is_outlier ? outliers : inliers).y.push_back(y[items[i]]);
      }
      if (!items.empty()) panel.add(std::move(inliers));
      panel.add(std::move(outliers));
    };
    std::vector<size_t> other_items;
    for (size_t g = max_drawn_class_count; g < groups.size(); ++g)
      other_items.append_range(groups[g].items);
    add_points(other_items, {max_drawn_class_count, "others"});
    for (size_t g = 0; g < std::min(groups.size(), max_drawn_class_count); ++g)
      add_points(groups[g].items, {g, groups[g].name});
    page.add_figure(
        "embedding-" + name,
        fmt::format(
            "{} by {}, embedded by classical multidimensional scaling. Large markers are outliers.",
            item_count > max_embedded_point_count ? "A sample of the items" : "The items", name),
        {{std::move(panel)}, 1, 480, 360});
  }

  void show_cluster_table(ReportPage& page, const std::vector<ItemClass>& classes) const {
    constexpr size_t max_cluster_row_count = 50;
    PrintedTable table{
        task_.get_string("method") == "k_means" ? "Clusters by k-means" : "Clusters by k-medoids",
        {"cluster", "items", "most central item"}};
    const size_t class_count =
        classes.size() > 1 && classes.size() <= max_drawn_class_count ? classes.size() : 0;
    for (size_t k = 0; k < class_count; ++k) table.header.push_back("label " + classes[k].name);
    const auto medoids = task_.get_indices("medoids", clusters_.size(), get_ids().size());
    const Int64Vector& assignments = task_.get_int64s("cluster");
    for (size_t c = 0; c < std::min(clusters_.size(), max_cluster_row_count); ++c) {
      auto& row = table.rows.emplace_back();
      row = {{std::to_string(c)},
             {std::to_string(clusters_[c].items.size())},
             {get_ids()[medoids[c]]}};
      for (size_t k = 0; k < class_count; ++k) {
        row.push_back({std::to_string(std::ranges::count_if(
            classes[k].items, [&](size_t i) { return std::cmp_equal(assignments[i], c); }))});
      }
    }
    table.add_note("item_results.csv has the cluster of every item.");
    page.add_table(table);
  }

  void show_silhouettes(ReportPage& page) const {
    const Int64Vector& counts = task_.get_int64s("cluster_counts");
    if (counts.size() < 2) return;
    plot::Line line{.y = task_.get_doubles("silhouettes", counts.size()), .markers = true};
    for (const std::int64_t count : counts) line.x.push_back(static_cast<double>(count));
    const plot::ReferenceLine selected{plot::ReferenceLine::Orientation::y,
                                       static_cast<double>(clusters_.size()),
                                       {1, "selected"}};
    page.add_figure("silhouettes",
                    "The mean silhouette of each number of clusters, in which tiny clusters score "
                    "0. Below about 0.5, the clusters "
                    "overlap, and may be arbitrary parts of one population.",
                    {{{.x = {.label = "clusters", .integer_ticks = true},
                       .y = {"silhouette"},
                       .marks = {selected, std::move(line)}}}});
  }

  void show_outlier_scores(ReportPage& page) const {
    const DoubleVector& scores = task_.get_doubles("outlier_score", get_ids().size());
    plot::Bars bars{.horizontal = true};
    StringVector names;
    for (const size_t i : list_top_outliers()) {
      bars.positions.push_back(static_cast<double>(names.size()));
      bars.lengths.push_back(scores[i]);
      names.push_back(get_ids()[i]);
    }
    const plot::ReferenceLine threshold{plot::ReferenceLine::Orientation::y,
                                        results_.read_config()["threshold"].as_double(),
                                        {1, "threshold"}};
    page.add_figure(
        "outlier-scores",
        "The local outlier factor is near 1 for an item that is as close to its neighbours as they "
        "are to theirs. An item above the threshold is an outlier.",
        {{{.title = "All items",
           .x = {"outlier score"},
           .y = {.label = "items", .integer_ticks = true},
           .marks = {plot::make_histogram(scores, {}), threshold}},
          {.title = "The highest scores",
           .x = {"outlier score"},
           .y = {.categories = names},
           .marks = {std::move(bars), threshold}}}});
  }

  const CaseResults& results_;
  DataTree task_;
  DataTree items_;
  std::vector<ItemClass> clusters_;
};

}  // namespace

void show_clusters(ReportPage& page, const CaseResults& results) {
  ClusterRenderer(results).show(page);
  show_diagrams(page, results);
}

}  // namespace ballast
