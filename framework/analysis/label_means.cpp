#include <ballast/analysis/label_means.hpp>
#include <ballast/estimators/labels.hpp>
#include <ballast/statistics/metrics.hpp>

namespace ballast {

LabelMeans compute_label_means(std::span<const ItemMetadata> items,
                               std::span<const double> values) {
  std::map<std::string, DoubleVector> values_by_label;
  for (size_t i = 0; i < items.size(); ++i) values_by_label[items[i].label].push_back(values[i]);
  // A few distinct numeric labels may be the parameters of generated classes with one item each.
  constexpr size_t max_numeric_class_count = 10;
  if (values_by_label.size() > max_numeric_class_count && has_continuous_labels(items))
    return {{"", compute_mean_and_stddev(values).mean}};
  LabelMeans means;
  for (const auto& [label, class_values] : values_by_label)
    means[label] = compute_mean_and_stddev(class_values).mean;
  return means;
}

}  // namespace ballast
