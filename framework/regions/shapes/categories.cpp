#include <ballast/core/string_utils.hpp>
#include <ballast/regions/rule_formatter.hpp>
#include <ballast/regions/shapes/categories.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

namespace ballast {
namespace {

// The categories of a batch that constrain the same axes, in a hash table with linear probing. A
// point costs one lookup, for any number of categories.
class CategoryTable {
 public:
  CategoryTable(std::span<const ShapeColumn<Categories>> batch,
                const CoordinateTransform& transform)
      : axes_(batch.front().shape->axes), slots_(std::bit_ceil(4 * batch.size()), empty_slot) {
    std::vector<float> key(axes_.size());
    for (const auto& [categories, column] : batch) {
      for (size_t i = 0; i < key.size(); ++i)
        key[i] = transform.apply(axes_[i], categories->values[i]);
      std::uint32_t& key_index = slots_[find_slot(key)];
      if (key_index == empty_slot) {
        key_index = checked_cast<std::uint32_t>(key_count_++);
        keys_.append_range(key);
      }
      outputs_.push_back({key_index, column});
    }
  }

  void write_masses(const PackedPoints& points, std::span<float> masses) const {
    std::vector<std::int64_t> weights(key_count_);
    std::vector<float> key(axes_.size());
    for (size_t point = 0; point < points.size; ++point) {
      for (size_t i = 0; i < key.size(); ++i) key[i] = points.get_axis(axes_[i])[point];
      if (const std::uint32_t key_index = slots_[find_slot(key)]; key_index != empty_slot)
        weights[key_index] += points.weights[point];
    }
    for (const auto [key_index, column] : outputs_)
      masses[column] = points.to_mass(weights[key_index]);
  }

 private:
  static constexpr std::uint32_t empty_slot = UINT32_MAX;

  struct Output {
    size_t key_index;
    size_t column;
  };

  // Returns the slot that contains `key`, or else the empty slot in which it belongs.
  [[nodiscard]] size_t find_slot(std::span<const float> key) const {
    std::uint64_t hash = 0;
    for (const float value : key) {
      // Adding 0 turns -0 into 0.
      hash = (hash ^ std::bit_cast<std::uint32_t>(value + 0.0F)) * 0x9e3779b97f4a7c15;
      hash ^= hash >> 32;
    }
    for (;; ++hash) {
      const size_t slot = hash & (slots_.size() - 1);
      if (slots_[slot] == empty_slot ||
          std::ranges::equal(key, std::span(keys_).subspan(slots_[slot] * key.size(), key.size())))
        return slot;
    }
  }

  std::vector<size_t> axes_;
  std::vector<std::uint32_t> slots_;  // key indices
  std::vector<float> keys_;           // row-major
  size_t key_count_ = 0;
  std::vector<Output> outputs_;
};

// Rounding to 12 digits removes the error of inverting a rescaling.
double to_printed_category(const RuleFormatter::Axis& axis, double value) {
  const double converted = axis.to_data_units(value);
  if (converted == value) return value;
  return std::abs(converted) < 1e-12 * std::abs(axis.to_data_units(0))
             ? 0
             : round_to_digits(converted, 12);
}

}  // namespace

DoubleVector Categories::get_parameters() const {
  DoubleVector parameters;
  for (size_t i = 0; i < axes.size(); ++i)
    parameters.insert(parameters.end(), {static_cast<double>(axes[i]), values[i]});
  return parameters;
}

std::optional<Categories> Categories::from_parameters(std::span<const double> parameters,
                                                      size_t dimension) {
  if (parameters.empty() || parameters.size() % 2 != 0) return std::nullopt;
  Categories categories;
  for (size_t i = 0; i < parameters.size(); i += 2) {
    const bool is_axis = parameters[i] >= 0 && parameters[i] < static_cast<double>(dimension);
    if (!is_axis || !std::isfinite(parameters[i + 1])) return std::nullopt;
    categories.axes.push_back(static_cast<size_t>(parameters[i]));
    categories.values.push_back(parameters[i + 1]);
  }
  return categories;
}

MassKernel Categories::make_mass_kernel(std::span<const ShapeColumn<Categories>> batch,
                                        const CoordinateTransform& transform) {
  std::map<std::vector<size_t>, std::vector<ShapeColumn<Categories>>> batches_by_axes;
  for (const ShapeColumn<Categories>& entry : batch)
    batches_by_axes[entry.shape->axes].push_back(entry);
  std::vector<CategoryTable> tables;
  tables.reserve(batches_by_axes.size());
  for (const auto& entry : batches_by_axes) tables.emplace_back(entry.second, transform);
  return [tables = std::move(tables)](const PackedPoints& points, const Measure& /*next_measure*/,
                                      std::span<float> masses) {
    for (const CategoryTable& table : tables) table.write_masses(points, masses);
  };
}

void Categories::apply_membership(const Measure& measure, size_t first_index,
                                  std::span<double> weights) const {
  for (size_t point = 0; point < weights.size(); ++point) {
    const std::span coordinates = measure.get_point(first_index + point);
    for (size_t i = 0; i < axes.size(); ++i) {
      if (coordinates[axes[i]] != values[i]) weights[point] = 0;
    }
  }
}

std::string Categories::format(const RuleFormatter& formatter) const {
  StringVector conditions;
  for (size_t i = 0; i < axes.size(); ++i) {
    conditions.push_back(fmt::format("{} = {}", formatter.channel.axes[axes[i]],
                                     to_printed_category(formatter.axes[axes[i]], values[i])));
  }
  return "with " + join(conditions, " and ");
}

void Categories::describe(const RuleFormatter& formatter, RegionDescription& description) const {
  for (size_t i = 0; i < axes.size(); ++i) {
    const double value = to_printed_category(formatter.axes[axes[i]], values[i]);
    description.bounds.push_back({formatter.channel.axes[axes[i]], value, value});
  }
}

NumberGroups Categories::list_number_groups() { return {}; }

}  // namespace ballast
