#pragma once

#include <ballast/measure/item.hpp>

#include <mutex>

namespace ballast {

/// The planar measures of an item, stored without their redundant columns. A column (an axis, or
/// the weights) is redundant if it is constant, a copy of another, or the difference of two others.
/// Decoding is exact. Thread-safe.
class PackedItem {
 public:
  /// All channels of `item` must be measures of dimension at most 2.
  explicit PackedItem(const Item& item);

  [[nodiscard]] size_t get_stored_value_count() const;
  [[nodiscard]] size_t get_point_count(const std::string& channel) const;
  [[nodiscard]] size_t get_total_point_count() const;

  /// Returns `buffer` or, after `unpack`, the unpacked measure.
  [[nodiscard]] const Measure& decode_measure(const std::string& channel, Measure& buffer) const;
  [[nodiscard]] Item decode_item() const;
  /// Replaces the stored columns by the decoded item, which lives as long as this object.
  const Item& unpack();

 private:
  struct ColumnEncoding {
    enum class Type { constant, stored, difference };

    Type type = Type::constant;
    double constant = 0;
    size_t offset = 0;             ///< in `values_`, of the column or of the minuend
    size_t subtrahend_offset = 0;  ///< in `values_`
  };
  struct MeasureEncoding {
    size_t point_count = 0;
    std::vector<ColumnEncoding> columns;  ///< the axes, then the weights
  };

  ColumnEncoding encode_column(std::span<const double> column, std::vector<size_t>& stored_offsets);
  void decode_column(const ColumnEncoding& column, std::span<double> output, size_t axis,
                     size_t stride) const;
  void decode_columns(const MeasureEncoding& encoding, Measure& measure) const;
  [[nodiscard]] Item decode_channels() const;

  std::map<std::string, MeasureEncoding> encodings_;
  mutable std::mutex mutex_;  ///< guards the following members
  std::vector<double> values_;
  std::unique_ptr<const Item> unpacked_item_;
};

/// Packs `item` if it consists of planar measures, and that saves at least a quarter of its memory.
void pack_item(Item& item);

}  // namespace ballast
