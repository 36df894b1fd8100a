#pragma once

#include <ballast/formats/hdf5/group.hpp>
#include <ballast/measure/channel.hpp>
#include <ballast/measure/item.hpp>

namespace ballast::hdf5 {

// The measures of one channel are stored as a ragged array: `points` (P x d), `weights` (P) and
// `offsets` (item count + 1). The metadata is `axes` and the attributes `kind`, `unit` and, if
// known, `homology_dimension`.

/// Returns the metadata of the ragged array of `channel`.
DataTree make_ragged_metadata(const Channel& channel);

/// Writes the measures `name` of `items` as the ragged array `name` of `parent`.
void write_ragged_array(const Group& parent, const std::string& name, const Channel& channel,
                        std::span<const Item> items);

/// Writes a ragged array incrementally, with a buffer of bounded size.
class RaggedWriter {
 public:
  RaggedWriter(Group group, const Channel& channel, size_t total_point_count);

  void append(const Measure& measure);
  void finish();

 private:
  void write(const Measure& block);

  Group group_;
  Int64Vector offsets_{0};
  Measure pending_;
  size_t written_point_count_ = 0;
};

class RaggedReader {
 public:
  /// Validates the shapes and the offsets. Without `weights`, every point has weight 1.
  explicit RaggedReader(Group group);

  [[nodiscard]] size_t get_dimension() const { return dimension_; }
  /// Reads the channel metadata that a RaggedWriter stored.
  [[nodiscard]] Channel read_channel(const std::string& name) const;
  [[nodiscard]] size_t get_item_count() const { return offsets_.size() - 1; }
  /// Returns the point count of each item.
  [[nodiscard]] std::vector<size_t> get_sizes() const;
  /// Reads the items in [`begin`, `end`) as one concatenated measure.
  [[nodiscard]] Measure read_concatenated(size_t begin, size_t end) const;
  [[nodiscard]] std::vector<Measure> read(size_t begin, size_t end) const;

 private:
  Group group_;
  size_t dimension_ = 0;
  std::vector<size_t> offsets_;
};

}  // namespace ballast::hdf5
