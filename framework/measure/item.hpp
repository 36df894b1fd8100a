#pragma once

#include <ballast/measure/graph.hpp>
#include <ballast/measure/measure.hpp>

#include <map>
#include <memory>
#include <string>
#include <variant>

namespace ballast {

/// Values on a regular grid, in row-major order.
struct Image {
  std::vector<size_t> shape;
  std::vector<double> values;

  bool operator==(const Image&) const = default;
};

/// The distances between `size` points, as the strict lower triangle in row-major order: (1,0),
/// (2,0), (2,1), ...
struct DistanceMatrix {
  size_t size = 0;
  std::vector<double> lower_triangle;

  bool operator==(const DistanceMatrix&) const = default;
};

class PackedItem;

/// The value of each covariate of an item, by name: a number or a level, as text. An empty value is
/// missing.
using Covariates = std::map<std::string, std::string>;

/// One observation: a value for each of its channels.
struct Item {
  using Value = std::variant<Measure, Graph, Image, DistanceMatrix>;

  std::map<std::string, Value> channels;
  /// Set by `pack_item`, which empties `channels`. The member functions work on either form.
  std::shared_ptr<PackedItem> packed;
  Covariates covariates;  ///< a copy of those in its ItemMetadata, for a model that takes them

  /// Permanently unpacks a packed item. Thread-safe.
  template <class T = Measure>
  [[nodiscard]] const T& get(const std::string& channel) const {
    return std::get<T>((packed ? get_unpacked_item() : *this).channels.at(channel));
  }
  template <class T = Measure>
  [[nodiscard]] T& get(const std::string& channel) {
    if (packed) unpack();
    return std::get<T>(channels.at(channel));
  }
  /// Like `get`, but a packed item stays packed: its measure is decoded into `buffer`.
  [[nodiscard]] const Measure& get(const std::string& channel, Measure& buffer) const;
  /// Returns `get(channel).size()`, without unpacking.
  [[nodiscard]] size_t get_point_count(const std::string& channel) const;
  void set(const std::string& channel, Value value);

  /// Restores `channels` if the item is packed.
  void unpack();
  /// Requires a packed item.
  [[nodiscard]] const Item& get_unpacked_item() const;

  bool operator==(const Item&) const = default;
};

/// Returns an item whose only channel is `channel`.
Item make_item(const std::string& channel, Item::Value value);

}  // namespace ballast
