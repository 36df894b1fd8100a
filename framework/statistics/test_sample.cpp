#include <ballast/statistics/residual_tests.hpp>
#include <ballast/statistics/test_sample.hpp>

#include <algorithm>
#include <cmath>
#include <ranges>

namespace ballast {
namespace {

// Far above conventional levels: a dependence that is not significant at this level has a
// negligible effect on the main test.
constexpr double size_test_level = 0.2;
constexpr size_t size_test_permutation_count = 199;
// An item smaller than the minimum class median divided by this ratio is excluded, so that it does
// not determine the common size.
constexpr size_t max_size_ratio = 4;

size_t compute_median_size(std::vector<size_t> sizes) {
  const auto middle = sizes.begin() + std::ssize(sizes) / 2;
  std::ranges::nth_element(sizes, middle);
  return *middle;
}

// Returns up to `max_count` random items for each value of `get_key`, sorted by item index.
std::vector<LabelledItem> sample_items_by_key(
    std::span<const LabelledItem> items, size_t max_count, Seed seed,
    const std::function<size_t(const LabelledItem&)>& get_key) {
  std::vector<LabelledItem> shuffled(items.begin(), items.end());
  Random(seed).shuffle(shuffled);
  std::map<size_t, size_t> counts;
  std::vector<LabelledItem> selected;
  for (const LabelledItem& item : shuffled) {
    if (counts[get_key(item)]++ < max_count) selected.push_back(item);
  }
  std::ranges::sort(selected, {}, &LabelledItem::item_index);
  return selected;
}

// Tests the location and the dispersion of log(`sizes`), which has one entry per item.
bool depends_on_label(const Communicator& communicator, std::vector<LabelledItem> items,
                      LabelScale scale, const std::vector<size_t>& sizes, Seed seed,
                      std::span<const ItemMetadata> metadata = {}) {
  // Reindex the strata, since exclusions may have left some empty.
  std::map<size_t, size_t> strata;
  for (const LabelledItem& item : items) strata[item.stratum];
  for (size_t next_index = 0; auto& [stratum, new_index] : strata) new_index = next_index++;
  for (LabelledItem& item : items) item.stratum = strata[item.stratum];
  if (strata.size() < 2 || std::ranges::min(sizes) == std::ranges::max(sizes)) return false;

  Matrix columns{items.size()};
  if (communicator.is_root()) {
    columns.column_count = 2;
    const double median = std::log1p(compute_median_size(sizes));
    for (const size_t size : sizes) {
      const double offset = std::log1p(size) - median;
      columns.values.insert(columns.values.end(), {offset, std::abs(offset)});
    }
  }
  if (!metadata.empty() && requires_adjustment(items, metadata)) {
    std::unique_ptr<const ResidualModel> model;
    communicator.run_and_sync_errors([&] {
      model = std::make_unique<ResidualModel>(make_study_design(items, metadata, scale),
                                              size_test_permutation_count, seed);
    });
    return std::ranges::min(
               test_residual_columns(communicator, *model, std::move(columns)).p_values) <=
           size_test_level;
  }
  const Relabellings relabellings(items, size_test_permutation_count, seed, scale);
  return std::ranges::min(test_columns(communicator, relabellings, std::move(columns)).p_values) <=
         size_test_level;
}

size_t compute_common_size(std::span<const LabelledItem> items, LabelScale scale,
                           const std::vector<size_t>& sizes) {
  std::map<size_t, std::vector<size_t>> sizes_by_class;
  for (size_t m = 0; m < items.size(); ++m)
    sizes_by_class[scale == LabelScale::nominal ? items[m].stratum : 0].push_back(sizes[m]);
  size_t min_median = SIZE_MAX;
  for (const auto& [stratum, class_sizes] : sizes_by_class)
    min_median = std::min(min_median, compute_median_size(class_sizes));
  const size_t min_size = std::max<size_t>(1, ceil_div(min_median, max_size_ratio));
  return std::ranges::min(sizes |
                          std::views::filter([&](size_t size) { return size >= min_size; }));
}

void equalise_group_sizes(const Communicator& communicator, TestSample& sample, LabelScale scale,
                          Seed seed) {
  std::map<size_t, size_t> group_sizes;
  std::vector<LabelledItem> representatives;
  for (const LabelledItem& item : sample.items) {
    if (group_sizes[item.group]++ == 0) representatives.push_back(item);
  }
  std::vector<size_t> sizes;
  for (const LabelledItem& representative : representatives)
    sizes.push_back(group_sizes[representative.group]);
  if (!depends_on_label(communicator, representatives, scale, sizes, seed.with("test"))) return;
  sample.group_size = std::ranges::min(sizes);
  sample.items = sample_items_by_key(sample.items, sample.group_size, seed.with("items"),
                                     &LabelledItem::group);
}

Measure subsample_measure(const Measure& measure, Kind kind, size_t count, Random& random) {
  std::vector<size_t> support_indices = make_iota(measure.size());
  std::erase_if(support_indices, [&](size_t i) { return measure.weights[i] == 0; });
  // Equal weights become exactly 1, so that no rounding error reveals the original size.
  const double max_weight = std::ranges::max(measure.weights);
  Measure sample{measure.dimension};
  for (const size_t i : kind == Kind::series ? make_iota(count)
                                             : random.sample_indices(count, support_indices.size()))
    sample.add(measure.get_point(support_indices.at(i)),
               measure.weights[support_indices[i]] / max_weight);
  normalise_mass(sample);
  return sample;
}

DistanceMatrix subsample_distances(const DistanceMatrix& matrix, size_t count, Random& random) {
  const std::vector<size_t> points = random.sample_indices(count, matrix.size);
  DistanceMatrix sample{points.size()};
  for (size_t i = 0; i < points.size(); ++i) {
    for (size_t j = 0; j < i; ++j)
      sample.lower_triangle.push_back(
          matrix.lower_triangle[points[i] * (points[i] - 1) / 2 + points[j]]);
  }
  return sample;
}

}  // namespace

std::vector<size_t> TestSample::list_item_indices() const {
  std::vector<size_t> indices(items.size());
  std::ranges::transform(items, indices.begin(), &LabelledItem::item_index);
  return indices;
}

TestSample select_test_sample(const Communicator& communicator, std::span<const LabelledItem> items,
                              LabelScale scale, const ContentIndex& content_index, Seed seed,
                              std::span<const ItemMetadata> metadata) {
  TestSample sample{sample_items_by_key(
      items, 1, seed.with("copies"),
      [&](const LabelledItem& item) { return content_index.first_occurrences[item.item_index]; })};
  for (const auto& [channel, item_sizes] : content_index.sample_sizes) {
    std::vector<size_t> sizes;
    for (const LabelledItem& item : sample.items) sizes.push_back(item_sizes[item.item_index]);
    if (!depends_on_label(communicator, sample.items, scale, sizes, seed.with("sizes"), metadata))
      continue;
    const size_t count = sample.point_counts[channel] =
        compute_common_size(sample.items, scale, sizes);
    std::erase_if(sample.items,
                  [&](const LabelledItem& item) { return item_sizes[item.item_index] < count; });
  }
  if (!has_labels_within_groups(sample.items))
    equalise_group_sizes(communicator, sample, scale, seed.with("groups"));
  return sample;
}

void subsample_item(Item& item, const Channels& channels, const TestSample& sample, Seed seed) {
  const Seed item_seed = seed.with(compute_content_hash(item, channels));
  for (const Channel& channel : channels) {
    const auto point_count_entry = sample.point_counts.find(channel.name);
    if (point_count_entry == sample.point_counts.end()) continue;
    Random random(item_seed.with(channel.name));
    if (channel.kind == Kind::distances) {
      item.set(channel.name, subsample_distances(item.get<DistanceMatrix>(channel.name),
                                                 point_count_entry->second, random));
    } else {
      item.set(channel.name, subsample_measure(item.get(channel.name), channel.kind,
                                               point_count_entry->second, random));
    }
  }
}

}  // namespace ballast
