#include <ballast/measure/mass_kind.hpp>
#include <ballast/statistics/content_index.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <unordered_map>

namespace ballast {
namespace {

// An item with fewer informative values is near-empty.
constexpr size_t min_informative_values = 6;
constexpr std::int64_t no_sample_size = -1;

// The layout of a signature. A sample size for each channel follows.
enum SignatureField : size_t { hash_field, is_distinctive_field, header_length };

struct ChannelSignature {
  std::uint64_t hash = 0;
  size_t informative_count = 0;
  std::int64_t sample_size = no_sample_size;
};

std::uint64_t combine_hash(std::uint64_t hash, std::uint64_t bits) {
  return Random(Seed(hash ^ bits)).next_uint64();
}

std::uint64_t hash_values(std::uint64_t hash, std::span<const double> values) {
  // Adding 0 turns -0 into +0.
  for (const double value : values)
    hash = combine_hash(hash, std::bit_cast<std::uint64_t>(value + 0.0));
  return hash;
}

// Returns the number of indices i at which `values[i]` differs from `values[i - stride]`.
size_t count_changes(std::span<const double> values, size_t stride) {
  size_t count = 0;
  for (size_t i = stride; i < values.size(); ++i) count += values[i] != values[i - stride] ? 1 : 0;
  return count;
}

ChannelSignature compute_channel_signature(const Measure& measure, Kind kind) {
  ChannelSignature result;
  std::int64_t point_count = 0;
  for (size_t i = 0; i < measure.size(); ++i) {
    if (measure.weights[i] == 0) continue;
    ++point_count;
    // Single precision, as the last bits of a normalised weight depend on the order of the points.
    const auto weight = std::bit_cast<std::uint32_t>(static_cast<float>(measure.weights[i]));
    const std::uint64_t hash = hash_values(combine_hash(0, weight), measure.get_point(i));
    result.hash = kind == Kind::series ? combine_hash(result.hash, hash) : result.hash + hash;
    if (result.informative_count >= min_informative_values) continue;
    for (const double value : measure.get_point(i))
      result.informative_count += value != 0 && std::isfinite(value) ? 1 : 0;
  }
  if (kind == Kind::series)
    result.informative_count = count_changes(measure.coordinates, measure.dimension);
  if (point_count == 0 || is_probability_or_empty(measure)) result.sample_size = point_count;
  return result;
}

ChannelSignature compute_channel_signature(const Graph& graph, Kind /*kind*/) {
  std::uint64_t hash =
      hash_values(combine_hash(0, graph.get_vertex_count()), graph.attributes.coordinates);
  for (const auto [low, high] : graph.get_edges())
    hash = combine_hash(hash, std::uint64_t{low} << 32 | high);
  return {hash_values(hash, graph.edge_attributes.coordinates)};
}

ChannelSignature compute_channel_signature(const Image& image, Kind /*kind*/) {
  std::uint64_t hash = 0;
  for (const size_t extent : image.shape) hash = combine_hash(hash, extent);
  return {hash_values(hash, image.values), count_changes(image.values, 1)};
}

ChannelSignature compute_channel_signature(const DistanceMatrix& matrix, Kind /*kind*/) {
  return {hash_values(combine_hash(0, matrix.size), matrix.lower_triangle),
          count_changes(matrix.lower_triangle, 1), checked_cast<std::int64_t>(matrix.size)};
}

}  // namespace

Int64Vector compute_item_signature(const Item& item, const Channels& channels) {
  Int64Vector signature(header_length);
  std::uint64_t hash = 0;
  size_t informative_count = 0;
  for (const Channel& channel : channels) {
    const ChannelSignature channel_signature = std::visit(
        [&](const auto& value) { return compute_channel_signature(value, channel.kind); },
        item.channels.at(channel.name));
    hash = combine_hash(hash, channel_signature.hash);
    informative_count += channel_signature.informative_count;
    signature.push_back(channel_signature.sample_size);
  }
  signature[hash_field] = std::bit_cast<std::int64_t>(hash);
  signature[is_distinctive_field] = informative_count >= min_informative_values ? 1 : 0;
  return signature;
}

std::uint64_t compute_content_hash(const Item& item, const Channels& channels) {
  return std::bit_cast<std::uint64_t>(compute_item_signature(item, channels)[hash_field]);
}

std::int64_t get_duplicate_hash(std::span<const std::int64_t> signature) {
  return signature[is_distinctive_field] != 0 ? signature[hash_field] : 0;
}

void set_duplicate_hash(std::span<std::int64_t> signature, std::int64_t hash) {
  if (hash != 0) signature[hash_field] = hash;
  signature[is_distinctive_field] = hash != 0 ? 1 : 0;
}

ContentIndex ContentIndex::build(std::span<const std::int64_t> signatures,
                                 const Channels& channels) {
  const size_t signature_length = header_length + channels.size();
  const size_t item_count = signatures.size() / signature_length;
  ContentIndex index{make_iota(item_count)};
  std::unordered_map<std::int64_t, size_t> first_by_hash;
  for (size_t i = 0; i < item_count; ++i) {
    const auto [entry, is_new] =
        first_by_hash.try_emplace(signatures[i * signature_length + hash_field], i);
    if (signatures[i * signature_length + is_distinctive_field] != 0) {
      index.first_occurrences[i] = entry->second;
    } else if (!is_new) {
      ++index.coincident_count;
    }
  }
  for (size_t c = 0; c < channels.size(); ++c) {
    Int64Vector sizes(item_count);
    for (size_t i = 0; i < item_count; ++i)
      sizes[i] = signatures[i * signature_length + header_length + c];
    // Counting measures of at most one point have mass 1 without being normalised.
    if (!std::ranges::contains(sizes, no_sample_size) &&
        std::ranges::any_of(sizes, [](std::int64_t size) { return size > 1; }))
      index.sample_sizes[channels[c].name].assign(sizes.begin(), sizes.end());
  }
  return index;
}

ContentIndex ContentIndex::load(const DataTree& tree) {
  const Int64Vector& first_occurrences = tree.get_int64s("first_copies");
  ContentIndex index{{first_occurrences.begin(), first_occurrences.end()},
                     checked_cast<size_t>(tree.get_int64("coincident_count"))};
  for (const auto& [channel, group] : tree.groups) {
    const Int64Vector& sizes = group.get_int64s("sample_sizes");
    index.sample_sizes[group.get_string("channel")].assign(sizes.begin(), sizes.end());
  }
  return index;
}

DataTree ContentIndex::save() const {
  DataTree tree{.attributes = {{"coincident_count", checked_cast<std::int64_t>(coincident_count)}},
                .arrays = {{"first_copies", make_int64_array(first_occurrences)}}};
  for (size_t group_index = 0; const auto& [channel, sizes] : sample_sizes) {
    tree.groups[std::to_string(group_index++)] = {
        .attributes = {{"channel", channel}},
        .arrays = {{"sample_sizes", make_int64_array(sizes)}}};
  }
  return tree;
}

size_t ContentIndex::count_duplicates() const {
  size_t count = 0;
  for (size_t i = 0; i < first_occurrences.size(); ++i) count += first_occurrences[i] != i ? 1 : 0;
  return count;
}

std::vector<LabelledItem> merge_duplicate_groups(std::vector<LabelledItem> items,
                                                 std::span<const size_t> first_occurrences) {
  // A union-find forest over group ids; a root has no entry.
  std::unordered_map<size_t, size_t> parents;
  const auto find_root = [&](size_t group) {
    size_t root = group;
    while (parents.contains(root)) root = parents[root];
    while (group != root) group = std::exchange(parents[group], root);
    return root;
  };
  std::unordered_map<size_t, size_t> group_by_content;
  for (const LabelledItem& item : items) {
    const size_t first_root = find_root(
        group_by_content.try_emplace(first_occurrences[item.item_index], item.group).first->second);
    const size_t second_root = find_root(item.group);
    if (first_root != second_root)
      parents[std::max(first_root, second_root)] = std::min(first_root, second_root);
  }
  for (LabelledItem& item : items) item.group = find_root(item.group);
  return items;
}

}  // namespace ballast
