#include <ballast/core/error.hpp>
#include <ballast/formats/hdf5/ragged.hpp>
#include <ballast/formats/hdf5/tree_file.hpp>
#include <ballast/measure/transforms.hpp>

#include <algorithm>

namespace ballast::hdf5 {
namespace {

constexpr size_t max_buffered_points = size_t{1} << 14;

}  // namespace

DataTree make_ragged_metadata(const Channel& channel) {
  DataTree metadata{
      .attributes = {{"kind", std::string(to_string(channel.kind))}, {"unit", channel.unit}},
      .arrays = {{"axes", {channel.axes}}}};
  if (channel.homology_dimension)
    metadata.attributes["homology_dimension"] =
        checked_cast<std::int64_t>(*channel.homology_dimension);
  return metadata;
}

void write_ragged_array(const Group& parent, const std::string& name, const Channel& channel,
                        std::span<const Item> items) {
  size_t point_count = 0;
  for (const Item& item : items) point_count += item.get(name).size();
  RaggedWriter writer(parent.create_group(name), channel, point_count);
  for (const Item& item : items) writer.append(item.get(name));
  writer.finish();
}

RaggedWriter::RaggedWriter(Group group, const Channel& channel, size_t total_point_count)
    : group_(std::move(group)) {
  write_tree(group_, make_ragged_metadata(channel));
  group_.create_array("points", {total_point_count, channel.axes.size()});
  group_.create_array("weights", {total_point_count});
}

void RaggedWriter::append(const Measure& measure) {
  offsets_.push_back(offsets_.back() + checked_cast<std::int64_t>(measure.size()));
  if (pending_.size() + measure.size() > max_buffered_points) {
    write(pending_);
    pending_.coordinates.clear();
    pending_.weights.clear();
  }
  if (measure.size() > max_buffered_points) {
    write(measure);
    return;
  }
  append_points(pending_, measure);
}

void RaggedWriter::write(const Measure& block) {
  group_.write_rows("points", written_point_count_, block.coordinates);
  group_.write_rows("weights", written_point_count_, block.weights);
  written_point_count_ += block.size();
}

void RaggedWriter::finish() {
  write(pending_);
  group_.write("offsets", {std::move(offsets_)});
}

RaggedReader::RaggedReader(Group group) : group_(std::move(group)) {
  const Shape shape = group_.read_shape("points");
  if (shape.size() != 2)
    throw InputError("{}: expected a 2-dimensional array of points x axes",
                     group_.format_path("points"));
  dimension_ = shape[1];
  if (group_.contains("weights") && group_.read_shape("weights") != Shape{shape[0]}) {
    throw InputError("{}: expected one weight for each of the {} points",
                     group_.format_path("weights"), shape[0]);
  }
  const Array stored_offsets = group_.read("offsets");
  const auto* offsets = std::get_if<Int64Vector>(&stored_offsets.values);
  if (offsets == nullptr || offsets->empty() || offsets->front() != 0 ||
      !std::ranges::is_sorted(*offsets) || std::cmp_not_equal(offsets->back(), shape[0])) {
    throw InputError("{}: expected non-decreasing integers from 0 to the number of points, {}",
                     group_.format_path("offsets"), shape[0]);
  }
  offsets_.assign(offsets->begin(), offsets->end());
}

Channel RaggedReader::read_channel(const std::string& name) const {
  const DataTree metadata{group_.read_attributes(), {{"axes", group_.read("axes")}}};
  Channel channel{name, parse_kind(metadata.get_string("kind")), metadata.get_strings("axes"),
                  metadata.get_string("unit")};
  if (dimension_ != channel.axes.size() || dimension_ < (is_diagram(channel.kind) ? 2 : 1))
    throw InputError(
        "{}: the axis count is inconsistent with the point dimension or the channel kind",
        group_.format_path("axes"));
  if (metadata.attributes.contains("homology_dimension") &&
      metadata.get_int64("homology_dimension") >= 0)
    channel.homology_dimension = metadata.get_int64("homology_dimension");
  return channel;
}

std::vector<size_t> RaggedReader::get_sizes() const {
  std::vector<size_t> sizes(get_item_count());
  for (size_t i = 0; i < sizes.size(); ++i) sizes[i] = offsets_[i + 1] - offsets_[i];
  return sizes;
}

Measure RaggedReader::read_concatenated(size_t begin, size_t end) const {
  const size_t point_count = offsets_.at(end) - offsets_.at(begin);
  Measure concatenated{dimension_, DoubleVector(point_count * dimension_),
                       DoubleVector(point_count, 1)};
  group_.read_rows("points", offsets_[begin], concatenated.coordinates);
  if (group_.contains("weights"))
    group_.read_rows("weights", offsets_[begin], concatenated.weights);
  return concatenated;
}

std::vector<Measure> RaggedReader::read(size_t begin, size_t end) const {
  const Measure concatenated = read_concatenated(begin, end);
  std::vector<Measure> measures;
  measures.reserve(end - begin);
  for (size_t i = begin; i < end; ++i) {
    const size_t first = offsets_[i] - offsets_[begin];
    const size_t last = offsets_[i + 1] - offsets_[begin];
    const double* const coordinates = concatenated.coordinates.data();
    measures.push_back({dimension_,
                        {coordinates + first * dimension_, coordinates + last * dimension_},
                        {concatenated.weights.data() + first, concatenated.weights.data() + last}});
  }
  return measures;
}

}  // namespace ballast::hdf5
