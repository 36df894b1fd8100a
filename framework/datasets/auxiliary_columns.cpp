#include <ballast/datasets/auxiliary_columns.hpp>
#include <ballast/formats/cells.hpp>

#include <algorithm>
#include <cmath>

namespace ballast {
namespace {

// Summary statistics of one column of one item.
struct ColumnProfile {
  size_t count = 0;
  size_t rise_count = 0;  // increases between consecutive rows
  size_t fall_count = 0;
  double min = infinity;
  double max = -infinity;
  double sum = 0;  // `sum` and `square_sum` are of offsets from the first value
  double square_sum = 0;
  bool is_integer = true;
  bool has_equal_steps = true;
  bool is_permutation = false;  // of consecutive integers, judged by range and sum

  [[nodiscard]] double get_range() const { return max - min; }
};

// The profiles of one column, for each sampled item with at least two points.
using ColumnProfiles = std::vector<ColumnProfile>;

std::vector<ColumnProfile> profile_columns(const Measure& measure) {
  std::vector<ColumnProfile> profiles(measure.dimension, {.count = measure.size()});
  const std::span<const double> first_point = measure.get_point(0);
  for (size_t row = 0; row < measure.size(); ++row) {
    for (size_t axis = 0; ColumnProfile& profile : profiles) {
      const double value = measure.get_point(row)[axis];
      const double step = value - measure.get_point(std::max<size_t>(row, 1) - 1)[axis];
      const double first_step = measure.get_point(1)[axis] - first_point[axis];
      const double offset = value - first_point[axis++];
      profile.rise_count += step > 0 ? 1 : 0;
      profile.fall_count += step < 0 ? 1 : 0;
      profile.min = std::min(profile.min, value);
      profile.max = std::max(profile.max, value);
      profile.sum += offset;
      profile.square_sum += offset * offset;
      profile.is_integer = profile.is_integer && value == std::trunc(value);
      profile.has_equal_steps &=
          row == 0 || std::abs(step - first_step) < std::abs(first_step) / 100;
    }
  }
  for (size_t axis = 0; ColumnProfile& profile : profiles) {
    const auto count = static_cast<double>(profile.count);
    const double midpoint = (profile.min + profile.max) / 2 - first_point[axis++];
    profile.is_permutation =
        profile.is_integer && profile.get_range() + 1 == count && profile.sum == count * midpoint;
  }
  return profiles;
}

template <class Projection>
double sum_profiles(const ColumnProfiles& profiles, Projection project) {
  double sum = 0;
  for (const ColumnProfile& profile : profiles)
    sum += static_cast<double>(std::invoke(project, profile));
  return sum;
}

double count_changes(const ColumnProfiles& profiles) {
  return sum_profiles(profiles,
                      [](const auto& profile) { return profile.rise_count + profile.fall_count; });
}

// A timestamp reverses direction only where it wraps around or where files were concatenated.
double count_reversals(const ColumnProfiles& profiles) {
  return std::min(sum_profiles(profiles, &ColumnProfile::rise_count),
                  sum_profiles(profiles, &ColumnProfile::fall_count));
}

bool has_disjoint_ranges(ColumnProfiles profiles) {
  std::ranges::sort(profiles, {}, &ColumnProfile::min);
  return std::ranges::adjacent_find(profiles, [](const auto& lower, const auto& upper) {
           return lower.max >= upper.min;
         }) == profiles.end();
}

bool may_be_auxiliary(const ColumnProfiles& profiles) {
  return count_reversals(profiles) <= count_changes(profiles) / 4 + 1 ||
         has_disjoint_ranges(profiles) ||
         std::ranges::all_of(profiles, &ColumnProfile::is_permutation);
}

bool is_item_constant(const ColumnProfiles& profiles) {
  constexpr size_t min_item_count = 4;
  if (profiles.size() < min_item_count || count_changes(profiles) > 0) return false;
  // A single item that differs from all others indicates a sparse feature, not an id.
  return std::ranges::all_of(profiles, [&](const ColumnProfile& profile) {
    return std::ranges::count(profiles, profile.min, &ColumnProfile::min) + 2 <=
           std::ssize(profiles);
  });
}

// Distinguishes a sorted measurement from a timestamp. Timestamps are uniform, with a standard
// deviation of 0.29 times their range; a distribution with thin tails has a smaller ratio.
bool has_thin_tails(const ColumnProfiles& profiles) {
  double ratio_sum = 0;
  double profile_count = 0;
  for (const ColumnProfile& profile : profiles) {
    if (profile.get_range() == 0) continue;
    const double variance = divide_as_double(profile.square_sum, profile.count) -
                            std::pow(divide_as_double(profile.sum, profile.count), 2);
    ratio_sum += std::sqrt(std::max(variance, 0.0)) / profile.get_range();
    ++profile_count;
  }
  return ratio_sum < 0.255 * profile_count;
}

// 2D and 3D points are often sorted by one coordinate. An unnamed column is spatial if its range is
// within a factor of 4 of another column's.
bool is_spatial_coordinate(const std::vector<ColumnProfiles>& columns, size_t axis,
                           const std::string& label) {
  if (!is_number(label)) return is_spatial_name(label);
  const auto sum_ranges = [&](size_t column) {
    return sum_profiles(columns[column], &ColumnProfile::get_range);
  };
  for (size_t other_axis = 0; other_axis < columns.size() && columns.size() <= 3; ++other_axis) {
    const double ratio = sum_ranges(axis) / sum_ranges(other_axis);
    if (other_axis != axis && ratio > 0.25 && ratio < 4) return true;
  }
  return false;
}

// Returns why column `axis` is auxiliary, or an empty string if it is a measurement.
std::string explain_auxiliary_column(const std::vector<ColumnProfiles>& columns, size_t axis,
                                     const std::string& label, Kind kind) {
  constexpr double min_change_count = 32;  // fewer may be monotonic by chance
  constexpr size_t min_disjoint_count = 8;
  constexpr const char* row_order_reason = "follows the order of the rows";
  const ColumnProfiles& profiles = columns[axis];
  if (is_item_constant(profiles)) return "is constant within each item but differs between items";
  const double change_count = count_changes(profiles);
  if (change_count < min_change_count) return "";
  const bool is_ordered = count_reversals(profiles) <= change_count / 10;
  if (is_ordered && is_temporal_name(label)) return row_order_reason;
  // A series is ordered by definition and may have a trend, so only equal steps count.
  if (kind == Kind::series)
    return std::ranges::all_of(profiles, &ColumnProfile::has_equal_steps) ? row_order_reason : "";

  const bool is_disjoint = profiles.size() >= min_disjoint_count && has_disjoint_ranges(profiles);
  const bool is_counter = std::ranges::all_of(profiles, [](const ColumnProfile& profile) {
    const bool is_strictly_monotonic =
        std::max(profile.rise_count, profile.fall_count) + 1 == profile.count;
    return profile.is_permutation || (profile.is_integer && is_strictly_monotonic);
  });
  if (is_spatial_coordinate(columns, axis, label)) {
    const bool may_be_abscissa = columns.size() == 2 && !is_disjoint;
    return is_counter && !may_be_abscissa ? "numbers the rows" : "";
  }
  if (is_counter && !has_thin_tails(profiles)) return "numbers the rows";
  if (is_disjoint) return "follows the order of the items: their ranges do not overlap";
  // Descending order indicates a ranking by a measurement, such as a size.
  const bool is_ascending = 2 * sum_profiles(profiles, &ColumnProfile::rise_count) > change_count;
  return is_ordered && is_ascending && !has_thin_tails(profiles) ? row_order_reason : "";
}

using ChannelProfiles = std::map<std::string, std::vector<ColumnProfiles>>;

ChannelProfiles profile_items(const Dataset& dataset, const Channels& channels,
                              const std::vector<size_t>& indices) {
  ChannelProfiles profiles;
  for (const Channel& channel : channels) profiles[channel.name].resize(channel.axes.size());
  const ItemLoader load_item = dataset.make_loader(indices);
  for (const size_t index : indices) {
    const Item item = load_item(index);
    for (auto& [name, columns] : profiles) {
      const Measure& measure = item.get(name);
      if (measure.size() < 2) continue;
      for (size_t axis = 0; const ColumnProfile& profile : profile_columns(measure))
        columns[axis++].push_back(profile);
    }
  }
  return profiles;
}

bool contains_keyword(std::string_view name, const StringVector& keywords) {
  const std::string text = to_lower(name);
  constexpr std::string_view alphabet = "abcdefghijklmnopqrstuvwxyz";
  for (size_t end = 0, start = 0;
       (start = text.find_first_of(alphabet, end)) != std::string::npos;) {
    end = text.find_first_not_of(alphabet, start);
    if (std::ranges::contains(keywords, text.substr(start, end - start))) return true;
  }
  return false;
}

}  // namespace

bool is_spatial_name(std::string_view name) {
  static const StringVector keywords{
      "x",        "y",     "z",        "row",       "col",     "column",   "lat",      "lon",
      "lng",      "long",  "latitude", "longitude", "easting", "northing", "centroid", "pos",
      "position", "coord", "posx",     "posy",      "posz",    "pc",       "dim",      "axis"};
  return contains_keyword(name, keywords);
}

bool is_temporal_name(std::string_view name) {
  static const StringVector keywords{"t",     "time",    "timestamp", "clock", "date", "day",
                                     "frame", "seconds", "sec",       "ms",    "step", "elapsed"};
  return contains_keyword(name, keywords);
}

std::vector<size_t> sample_item_indices(const Dataset& dataset, size_t max_count) {
  constexpr double max_value_count = 1 << 24;
  constexpr double min_count = 8;
  const size_t item_count = dataset.items.size();
  double value_count = 1;
  for (const ItemMetadata& item : dataset.items) value_count += item.cost;
  value_count *= static_cast<double>(std::max<size_t>(dataset.channels.front().axes.size(), 1));
  const double budgeted_item_count = max_value_count / divide_as_double(value_count, item_count);
  const size_t sample_size =
      std::min({item_count, max_count,
                static_cast<size_t>(std::clamp(budgeted_item_count, min_count, 1e6))});
  // One random index per stratum; a fixed stride could alias with alternating classes.
  Random random(Seed(0));
  std::vector<size_t> indices;
  for (size_t stratum = 0; stratum < sample_size; ++stratum) {
    const size_t begin = stratum * item_count / sample_size;
    indices.push_back(begin +
                      random.uniform_index((stratum + 1) * item_count / sample_size - begin));
  }
  return indices;
}

bool needs_auxiliary_column_check(const ConfigNode& options, const DataContext& context) {
  return context.checks_auxiliary_columns && context.training_channels == nullptr &&
         options["columns"].is_null();
}

std::vector<AmbiguousColumnsError::Column> find_auxiliary_columns(const Dataset& dataset,
                                                                  const ColumnLabels& labels) {
  constexpr size_t sample_size = 64;
  Channels channels = dataset.channels;
  std::erase_if(channels, [](const Channel& channel) {
    return (channel.kind != Kind::cloud && channel.kind != Kind::series) || channel.axes.size() < 2;
  });
  if (channels.empty()) return {};
  const ChannelProfiles screening_profiles =
      profile_items(dataset, channels, make_iota(std::min<size_t>(dataset.items.size(), 2)));
  std::erase_if(channels, [&](const Channel& channel) {
    return std::ranges::none_of(screening_profiles.at(channel.name), may_be_auxiliary);
  });
  if (channels.empty()) return {};

  const ChannelProfiles sample_profiles =
      profile_items(dataset, channels, sample_item_indices(dataset, sample_size));
  std::vector<AmbiguousColumnsError::Column> auxiliary_columns;
  for (const Channel& channel : channels) {
    std::vector<AmbiguousColumnsError::Column> channel_columns;
    for (size_t axis = 0; const std::string& label : labels.at(channel.name)) {
      const std::string reason =
          explain_auxiliary_column(sample_profiles.at(channel.name), axis++, label, channel.kind);
      if (!reason.empty()) channel_columns.push_back({label, reason});
    }
    if (channel_columns.size() == channel.axes.size())
      continue;  // no other coordinate would remain
    for (const auto& column : channel_columns) {
      if (!std::ranges::contains(auxiliary_columns, column.label,
                                 &AmbiguousColumnsError::Column::label))
        auxiliary_columns.push_back(column);
    }
  }
  return auxiliary_columns;
}

void check_no_auxiliary_columns(const Dataset& dataset, const ColumnLabels& labels,
                                const std::string& location) {
  auto columns = find_auxiliary_columns(dataset, labels);
  if (columns.empty()) return;
  throw AmbiguousColumnsError(
      location, std::move(columns),
      "so as a coordinate it could leak the class through the acquisition order");
}

}  // namespace ballast
