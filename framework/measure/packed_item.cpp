#include <ballast/measure/packed_item.hpp>

#include <bit>
#include <cstdint>

namespace ballast {
namespace {

// Compares bits, because 0 == -0.
template <class Function>
bool have_equal_bits(std::span<const double> column, const Function& get_value) {
  for (size_t i = 0; i < column.size(); ++i) {
    if (std::bit_cast<std::uint64_t>(column[i]) != std::bit_cast<std::uint64_t>(get_value(i)))
      return false;
  }
  return true;
}

}  // namespace

PackedItem::PackedItem(const Item& item) {
  std::map<size_t, std::vector<size_t>> offsets_by_length;
  std::vector<double> column;
  for (const auto& [name, value] : item.channels) {
    const auto& measure = std::get<Measure>(value);
    std::vector<size_t>& stored_offsets = offsets_by_length[measure.size()];
    MeasureEncoding& encoding = encodings_[name] = {measure.size()};
    column.resize(measure.size());
    for (size_t axis = 0; axis < measure.dimension; ++axis) {
      for (size_t i = 0; i < column.size(); ++i)
        column[i] = measure.coordinates[i * measure.dimension + axis];
      encoding.columns.push_back(encode_column(column, stored_offsets));
    }
    encoding.columns.push_back(encode_column(measure.weights, stored_offsets));
  }
  values_.shrink_to_fit();
}

// `stored_offsets` lists the stored columns that are as long as `column`.
PackedItem::ColumnEncoding PackedItem::encode_column(std::span<const double> column,
                                                     std::vector<size_t>& stored_offsets) {
  using Type = ColumnEncoding::Type;
  // Bounds the search for differences, which is quadratic.
  constexpr size_t max_candidate_count = 8;
  if (column.empty()) return {};
  if (have_equal_bits(column, [&](size_t /*i*/) { return column[0]; }))
    return {Type::constant, column[0]};
  for (const size_t offset : stored_offsets) {
    if (have_equal_bits(column, [&](size_t i) { return values_[offset + i]; }))
      return {Type::stored, 0, offset};
    for (const size_t other : stored_offsets) {
      if (have_equal_bits(column,
                          [&](size_t i) { return values_[offset + i] - values_[other + i]; }))
        return {Type::difference, 0, offset, other};
    }
  }
  const size_t offset = values_.size();
  if (stored_offsets.size() < max_candidate_count) stored_offsets.push_back(offset);
  values_.append_range(column);
  return {Type::stored, 0, offset};
}

void PackedItem::decode_column(const ColumnEncoding& column, std::span<double> output, size_t axis,
                               size_t stride) const {
  const double* const stored = values_.data() + column.offset;
  const double* const subtrahend = values_.data() + column.subtrahend_offset;
  const size_t count = output.size() / stride;
  if (column.type == ColumnEncoding::Type::constant) {
    const double constant = column.constant;
    for (size_t i = 0; i < count; ++i) output[i * stride + axis] = constant;
  } else if (column.type == ColumnEncoding::Type::stored) {
    for (size_t i = 0; i < count; ++i) output[i * stride + axis] = stored[i];
  } else {
    for (size_t i = 0; i < count; ++i) output[i * stride + axis] = stored[i] - subtrahend[i];
  }
}

void PackedItem::decode_columns(const MeasureEncoding& encoding, Measure& measure) const {
  measure.dimension = encoding.columns.size() - 1;
  measure.coordinates.resize(encoding.point_count * measure.dimension);
  measure.weights.resize(encoding.point_count);
  for (size_t axis = 0; axis < measure.dimension; ++axis)
    decode_column(encoding.columns[axis], measure.coordinates, axis, measure.dimension);
  decode_column(encoding.columns.back(), measure.weights, 0, 1);
}

Item PackedItem::decode_channels() const {
  Item item;
  for (const auto& [name, encoding] : encodings_)
    decode_columns(encoding, std::get<Measure>(item.channels[name]));
  return item;
}

size_t PackedItem::get_stored_value_count() const {
  const std::scoped_lock lock(mutex_);
  return values_.size();
}

size_t PackedItem::get_point_count(const std::string& channel) const {
  return encodings_.at(channel).point_count;
}

size_t PackedItem::get_total_point_count() const {
  size_t count = 0;
  for (const auto& [name, encoding] : encodings_) count += encoding.point_count;
  return count;
}

const Measure& PackedItem::decode_measure(const std::string& channel, Measure& buffer) const {
  const std::scoped_lock lock(mutex_);
  if (unpacked_item_) return unpacked_item_->get(channel);
  decode_columns(encodings_.at(channel), buffer);
  return buffer;
}

Item PackedItem::decode_item() const {
  const std::scoped_lock lock(mutex_);
  return unpacked_item_ ? *unpacked_item_ : decode_channels();
}

const Item& PackedItem::unpack() {
  const std::scoped_lock lock(mutex_);
  if (!unpacked_item_) {
    unpacked_item_ = std::make_unique<Item>(decode_channels());
    values_ = std::vector<double>();
  }
  return *unpacked_item_;
}

void pack_item(Item& item) {
  // The encodings of a channel take about as much memory as this many values.
  constexpr size_t encoding_value_count = 32;
  size_t value_count = 0;
  for (const auto& [name, value] : item.channels) {
    const auto* measure = std::get_if<Measure>(&value);
    if (measure == nullptr || measure->dimension > 2) return;
    value_count += measure->coordinates.size() + measure->weights.size();
  }
  auto packed = std::make_shared<PackedItem>(item);
  const size_t packed_count =
      packed->get_stored_value_count() + encoding_value_count * item.channels.size();
  if (4 * packed_count < 3 * value_count)
    item = {.packed = std::move(packed), .covariates = std::move(item.covariates)};
}

}  // namespace ballast
