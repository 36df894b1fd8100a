#include <ballast/measure/sorting.hpp>
#include <ballast/regions/shapes/categories.hpp>
#include <ballast/statistics/novelty.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

namespace ballast {
namespace {

// These constants define the stored features, so changing one invalidates stored references.
constexpr size_t size_feature_count = 2;
constexpr size_t quantile_band_count = 4;
constexpr size_t max_summarised_points = 256;  // per item and channel
constexpr size_t max_summarised_axes = 128;    // per channel
// Bounds the effect of a feature that is nearly constant in training.
constexpr double max_novelty_z_score = 30;

constexpr double min_log_size_scale = 0.25;
constexpr double min_relative_band_scale = 0.02;  // of the mean range of the axis's bands
constexpr double novelty_level = 0.01;
constexpr double novelty_margin = 1.5;
constexpr size_t min_novelty_group_count = 4;

// Returns up to `max_count` evenly spaced indices below `count`.
std::vector<size_t> list_evenly_spaced_indices(size_t count, size_t max_count) {
  std::vector<size_t> indices(std::min(count, max_count));
  for (size_t i = 0; i < indices.size(); ++i) indices[i] = i * count / indices.size();
  return indices;
}

std::vector<size_t> list_summarised_axes(const Channel& channel) {
  return list_evenly_spaced_indices(is_categorical(channel) ? 0 : channel.axes.size(),
                                    max_summarised_axes);
}

size_t count_novelty_features(const Channel& channel) {
  return size_feature_count + quantile_band_count * list_summarised_axes(channel).size();
}

// Returns the means of the weighted quantile function of `values` on equal subintervals of [0, 1].
// Unlike a quantile, they do not jump across a gap between two populations.
std::array<double, quantile_band_count> compute_band_means(const DoubleVector& values,
                                                           const DoubleVector& weights) {
  std::array<double, quantile_band_count> means{};
  double mass = 0;
  for (const double weight : weights) mass += weight;
  if (mass == 0) means.fill(not_a_number);
  double position = 0;  // in bands
  size_t band = 0;
  for (const Index i : argsort(values)) {
    const double end = position + weights[i] / mass * quantile_band_count;
    for (; band + 1 < quantile_band_count && end > static_cast<double>(band + 1); ++band) {
      means[band] += (static_cast<double>(band + 1) - position) * values[i];
      position = static_cast<double>(band + 1);
    }
    means[band] += (end - position) * values[i];
    position = end;
  }
  return means;
}

// The sums of one feature's deviations from a fixed centre, over the items where it is finite.
struct NoveltyMoments {
  double count = 0;
  double sum = 0;
  double square_sum = 0;

  void add(double deviation, double sign) {
    if (!std::isfinite(deviation)) return;
    count += sign;
    sum += sign * deviation;
    square_sum += sign * deviation * deviation;
  }

  [[nodiscard]] double compute_scale(double min_scale) const {
    if (count < 2) return not_a_number;
    const double variance = (square_sum - sum * sum / count) / (count - 1);
    return std::sqrt(std::max(variance, 0.0) + min_scale * min_scale);
  }
};

// Returns the lower bound of each feature's scale, which makes small changes of a feature that is
// constant in training harmless.
DoubleVector compute_min_novelty_scales(const DoubleVector& means, const Channels& channels) {
  DoubleVector scales;
  for (const Channel& channel : channels) {
    const size_t end = scales.size() + count_novelty_features(channel);
    scales.insert(scales.end(), size_feature_count, min_log_size_scale);
    while (scales.size() < end) {
      const double low = means[scales.size()];
      const double high = means[scales.size() + quantile_band_count - 1];
      scales.insert(scales.end(), quantile_band_count,
                    min_relative_band_scale * (high - low) + 1e-6 * std::abs(high) + 1e-100);
    }
  }
  return scales;
}

struct NoveltyDistance {
  double value = 0;
  size_t max_feature = 0;  // the index of the largest absolute z-score
};

NoveltyDistance compute_novelty_distance(std::span<const double> features,
                                         const NoveltyReference& reference) {
  NoveltyDistance distance;
  double max_z_score = 0;
  size_t count = 0;
  for (size_t j = 0; j < features.size(); ++j) {
    const double z_score = std::abs(features[j] - reference.means[j]) / reference.scales[j];
    if (std::isnan(z_score)) continue;
    const double clipped = std::min(z_score, max_novelty_z_score);
    distance.value += clipped * clipped;
    ++count;
    if (z_score <= max_z_score) continue;
    max_z_score = z_score;
    distance.max_feature = j;
  }
  distance.value = std::sqrt(divide_as_double(distance.value, std::max<size_t>(count, 1)));
  return distance;
}

std::string format_novelty_feature(size_t index, const Channels& channels) {
  for (const Channel& channel : channels) {
    if (const size_t count = count_novelty_features(channel); index >= count) {
      index -= count;
      continue;
    }
    std::string name = index == 0 ? "point count" : "mass";
    if (index >= size_feature_count) {
      const size_t position = (index - size_feature_count) / quantile_band_count;
      name = channel.axes[list_summarised_axes(channel)[position]];
    }
    return channels.size() == 1 ? name : name + " of " + channel.name;
  }
  return "";
}

}  // namespace

DoubleVector compute_novelty_features(const Item& item, const Channels& channels) {
  DoubleVector features;
  DoubleVector values;
  DoubleVector weights;
  for (const Channel& channel : channels) {
    const Measure& measure = item.get(channel.name);
    features.push_back(std::log1p(static_cast<double>(measure.size())));
    features.push_back(std::log1p(measure.compute_mass()));
    const auto points = list_evenly_spaced_indices(measure.size(), max_summarised_points);
    for (const size_t axis : list_summarised_axes(channel)) {
      values.clear();
      weights.clear();
      for (const size_t i : points) {
        const double value = measure.get_point(i)[axis];
        if (!std::isfinite(value) || measure.weights[i] == 0) continue;
        values.push_back(value);
        weights.push_back(measure.weights[i]);
      }
      for (const double mean : compute_band_means(values, weights)) features.push_back(mean);
    }
  }
  return features;
}

NoveltyReference NoveltyReference::fit(std::span<const double> features,
                                       std::span<const size_t> groups, const Channels& channels) {
  if (groups.empty()) return {};
  const size_t width = features.size() / groups.size();
  std::map<size_t, std::vector<std::span<const double>>> rows_by_group;
  for (size_t i = 0; i < groups.size(); ++i)
    rows_by_group[groups[i]].push_back(features.subspan(i * width, width));
  if (rows_by_group.size() < min_novelty_group_count) return {};

  std::vector<NoveltyMoments> moments(width);
  for (size_t i = 0; i < features.size(); ++i) moments[i % width].add(features[i], 1);
  DoubleVector centres(width);
  for (size_t j = 0; j < width; ++j) centres[j] = moments[j].sum / moments[j].count;
  moments.assign(width, {});
  for (size_t i = 0; i < features.size(); ++i)
    moments[i % width].add(features[i] - centres[i % width], 1);
  const DoubleVector min_scales = compute_min_novelty_scales(centres, channels);

  const auto fit_without = [&](const std::vector<std::span<const double>>& excluded_rows) {
    NoveltyReference reference;
    for (size_t j = 0; j < width; ++j) {
      NoveltyMoments remaining = moments[j];
      for (const std::span<const double> row : excluded_rows)
        remaining.add(row[j] - centres[j], -1);
      // An infinite mean and scale give the z-score NaN, which is ignored.
      const double scale = remaining.compute_scale(min_scales[j]);
      const bool has_scale = std::isfinite(scale);
      reference.means.push_back(has_scale ? centres[j] + remaining.sum / remaining.count
                                          : infinity);
      reference.scales.push_back(has_scale ? scale : infinity);
    }
    return reference;
  };
  DoubleVector distances;
  for (const auto& [group, rows] : rows_by_group) {
    const NoveltyReference others = fit_without(rows);
    for (const std::span<const double> row : rows)
      distances.push_back(compute_novelty_distance(row, others).value);
  }
  std::ranges::sort(distances, std::greater());
  // A new item exceeds the k-th largest of n exchangeable distances with probability k / (n + 1).
  const auto rank = static_cast<size_t>(novelty_level * static_cast<double>(distances.size() + 1));
  NoveltyReference reference = fit_without({});
  reference.threshold = novelty_margin * std::max(distances[std::max<size_t>(rank, 1) - 1], 1.0);
  return reference;
}

NoveltyReference NoveltyReference::load(const DataTree& tree, const Channels& channels) {
  size_t width = 0;
  for (const Channel& channel : channels) width += count_novelty_features(channel);
  return {tree.get_doubles("means", width), tree.get_doubles("scales", width),
          tree.get_double("threshold")};
}

DataTree NoveltyReference::save() const {
  return {.attributes = {{"threshold", threshold}},
          .arrays = {{"means", {means}}, {"scales", {scales}}}};
}

Novelty NoveltyReference::compute_novelty(const Item& item, const Channels& channels) const {
  if (!is_fitted()) return {};
  const NoveltyDistance distance =
      compute_novelty_distance(compute_novelty_features(item, channels), *this);
  Novelty novelty{distance.value / threshold};
  if (novelty.is_outlier()) novelty.cause = format_novelty_feature(distance.max_feature, channels);
  return novelty;
}

size_t count_input_points(const Item& item) {
  size_t count = 0;
  for (const auto& [name, value] : item.channels) {
    if (const auto* measure = std::get_if<Measure>(&value)) count += measure->size();
    if (const auto* graph = std::get_if<Graph>(&value)) count += graph->get_vertex_count();
    if (const auto* image = std::get_if<Image>(&value)) count += image->values.size();
    if (const auto* distances = std::get_if<DistanceMatrix>(&value)) count += distances->size;
  }
  return count;
}

}  // namespace ballast
