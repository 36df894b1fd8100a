#include <ballast/core/random.hpp>
#include <ballast/estimators/region_sketch.hpp>

#include <algorithm>
#include <cmath>

namespace ballast {
namespace {

// The standard error of a Jaccard index is at most 0.5 / sqrt(sketch_size).
constexpr size_t sketch_size = 64;
constexpr size_t sketched_point_count = 100'000;

// Returns false if `key` is above all keys of the full sketch `keys`.
bool insert_key(DoubleVector& keys, double key) {
  if (keys.size() == sketch_size && key >= keys.back()) return false;
  const auto position = std::ranges::lower_bound(keys, key);
  if (position == keys.end() || *position != key) keys.insert(position, key);
  if (keys.size() > sketch_size) keys.pop_back();
  return true;
}

void merge_keys(DoubleVector& keys, const DoubleVector& other_keys) {
  for (const double key : other_keys) {
    if (!insert_key(keys, key)) return;
  }
}

double estimate_jaccard_index(const DoubleVector& first, const DoubleVector& second,
                              double value_if_empty) {
  DoubleVector union_keys = first;
  merge_keys(union_keys, second);
  const auto common_count = std::ranges::count_if(union_keys, [&](double key) {
    return std::ranges::binary_search(first, key) && std::ranges::binary_search(second, key);
  });
  return union_keys.empty() ? value_if_empty : divide_as_double(common_count, union_keys.size());
}

// A filter is evaluated on all steps of a series, so only some items are sketched: about an eighth
// of `sketched_point_count` steps, but at least 16 items on average.
bool is_series_sketched(size_t step_count, size_t max_points_per_item, Seed seed) {
  const double probability =
      std::max(divide_as_double(max_points_per_item, 8 * step_count),
               divide_as_double(16 * max_points_per_item, sketched_point_count));
  return Random(seed.with("item")).uniform() < probability;
}

struct KeyedPoints {
  Measure points;  // with their keys in place of their weights
  std::vector<size_t> indices;
};

// Returns up to `max_count` evenly spaced points of `measure`. A key is exponentially distributed,
// with the mass that the point represents as its rate.
KeyedPoints sample_keyed_points(const Measure& measure, size_t max_count, Seed seed) {
  const size_t stride = std::max<size_t>(ceil_div(measure.size(), max_count), 1);
  Random random(seed);
  KeyedPoints sample{{measure.dimension}};
  for (size_t i = random.uniform_index(stride); i < measure.size(); i += stride) {
    const double key =
        -std::log1p(-random.uniform()) / (measure.weights[i] * static_cast<double>(stride));
    if (!std::isfinite(key)) continue;
    sample.points.add(measure.get_point(i), key);
    sample.indices.push_back(i);
  }
  return sample;
}

// Writes the membership of each point of `sample`, which is from `measure`, to `memberships`.
void compute_memberships(const AnyShape& any_shape, const Measure& measure,
                         const KeyedPoints& sample, DoubleVector& memberships) {
  // The membership in a half-space may depend on the other steps of a series.
  const bool needs_all_points = std::holds_alternative<HalfSpace>(any_shape);
  const Measure& points = needs_all_points ? measure : sample.points;
  memberships.assign(points.size(), 1);
  std::visit([&](const auto& shape) { shape.apply_membership(points, 0, memberships); }, any_shape);
  for (size_t i = 0; needs_all_points && i < sample.indices.size(); ++i)
    memberships[i] = memberships[sample.indices[i]];
  memberships.resize(sample.indices.size());
}

}  // namespace

void RegionSketch::merge(const RegionSketch& other) {
  merge_keys(inside_keys, other.inside_keys);
  merge_keys(outside_keys, other.outside_keys);
}

double estimate_overlap(const RegionSketch& first, const RegionSketch& second) {
  return std::min(estimate_jaccard_index(first.inside_keys, second.inside_keys, 0),
                  estimate_jaccard_index(first.outside_keys, second.outside_keys, 1));
}

// Each list of keys is padded with infinities.
Array serialise_sketches(std::span<const RegionSketch> sketches) {
  DoubleVector values;
  for (const RegionSketch& sketch : sketches) {
    for (const DoubleVector* keys : {&sketch.inside_keys, &sketch.outside_keys}) {
      values.append_range(*keys);
      values.insert(values.end(), sketch_size - keys->size(), infinity);
    }
  }
  return {std::move(values), 2 * sketch_size};
}

std::vector<RegionSketch> deserialise_sketches(const DoubleVector& values) {
  std::vector<RegionSketch> sketches(values.size() / (2 * sketch_size));
  for (size_t i = 0; i < sketches.size() * 2 * sketch_size; ++i) {
    RegionSketch& sketch = sketches[i / (2 * sketch_size)];
    if (std::isfinite(values[i]))
      insert_key(i / sketch_size % 2 == 0 ? sketch.inside_keys : sketch.outside_keys, values[i]);
  }
  return sketches;
}

RegionSketcher::RegionSketcher(Channels channels, std::vector<Region> regions, size_t item_count)
    : channels_(std::move(channels)),
      regions_(std::move(regions)),
      max_points_per_item_(ceil_div(sketched_point_count, std::max<size_t>(item_count, 1))),
      sketches_(regions_.size()) {}

void RegionSketcher::add_item(const Item& item, size_t item_index) {
  DoubleVector memberships;
  Measure buffer;
  for (size_t c = 0; c < channels_.size(); ++c) {
    if (!std::ranges::contains(regions_, c, &Region::channel)) continue;
    const std::string& name = channels_[c].name;
    const Measure& measure = item.get(name, buffer);
    const Seed seed = Seed(item_index).with("sketch").with(name);
    if (channels_[c].kind == Kind::series &&
        !is_series_sketched(measure.size(), max_points_per_item_, seed))
      continue;
    const KeyedPoints sample = sample_keyed_points(measure, max_points_per_item_, seed);
    for (size_t r = 0; r < regions_.size() && !sample.indices.empty(); ++r) {
      if (regions_[r].channel != c) continue;
      compute_memberships(regions_[r].shape, measure, sample, memberships);
      const std::scoped_lock lock(mutex_);
      for (size_t i = 0; i < memberships.size(); ++i) {
        insert_key(memberships[i] >= 0.5 ? sketches_[r].inside_keys : sketches_[r].outside_keys,
                   sample.points.weights[i]);
      }
    }
  }
}

std::vector<RegionSketch> RegionSketcher::gather_sketches(const Communicator& communicator) const {
  const std::vector<RegionSketch> rank_sketches = deserialise_sketches(
      communicator.all_gather(std::get<DoubleVector>(serialise_sketches(sketches_).values)));
  std::vector<RegionSketch> sketches(sketches_.size());
  for (size_t i = 0; i < rank_sketches.size(); ++i)
    sketches[i % sketches.size()].merge(rank_sketches[i]);
  return sketches;
}

}  // namespace ballast
