#include <ballast/config/yaml.hpp>
#include <ballast/core/digest.hpp>
#include <ballast/core/string_utils.hpp>
#include <ballast/core/summation.hpp>
#include <ballast/core/threads.hpp>
#include <ballast/runner/hashed_dataset.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace ballast {
namespace {

namespace fs = std::filesystem;

// In points: the fixed overhead of an item, and the bounds on the cost of a chunk.
constexpr double item_overhead_cost = 32;
constexpr double min_chunk_cost = 1 << 12;
constexpr double max_chunk_cost = 1 << 17;
// Within those bounds, the chunk count is a multiple of this: enough for many ranks to share an
// expensive filtration of a small dataset, and evenly divisible among them.
constexpr double chunk_count_step = 64;

void add_indices(Range range, std::vector<size_t>& indices) {
  for (size_t index = range.begin; index < range.end; ++index) indices.push_back(index);
}

StringVector compute_file_digests(std::span<const fs::path> files) {
  StringVector digests;
  // A file's name can determine its reader, so it is hashed; its directory is not.
  for (const fs::path& file : files)
    digests.push_back(compute_digest(compute_file_digest(file) + file.filename().string()));
  return digests;
}

std::string compute_file_status_digest(std::span<const fs::path> files) {
  std::string statuses;
  for (const fs::path& file : files) {
    std::error_code ignored_error;
    statuses += fmt::format("{} {} ", fs::file_size(file, ignored_error),
                            fs::last_write_time(file, ignored_error).time_since_epoch().count());
  }
  return compute_digest(statuses);
}

std::string compute_dataset_key(const Dataset& data, ConfigNode config, Seed seed,
                                const StringVector& digests) {
  config.erase("path");
  std::string identity = to_flow_yaml(config) + join(digests, "");
  if (data.files.empty()) identity += std::to_string(seed.get_value());
  // Ids and labels may come from directory names, which the digests do not cover.
  for (const ItemMetadata& item : data.items) {
    identity += fmt::format("{1}{0}{2}{0}{3}{0}{4}{0}", '\0', item.id, item.label, item.group,
                            static_cast<int>(item.split));
  }
  for (const Channel& channel : data.channels) identity += channel.name + '\0';
  return compute_digest(identity);
}

}  // namespace

InputError make_changed_data_error(const std::string& location) {
  return {"{}: the data has changed since the run started; restart the run", location};
}

HashedDataset::HashedDataset(Dataset source) : data(std::move(source)) {
  for (const ItemMetadata& item : data.items) costs_.push_back(item.cost + item_overhead_cost);
  const double total_cost = sum_sequentially(costs_);
  const double chunk_count =
      chunk_count_step * std::max(1.0, std::ceil(total_cost / max_chunk_cost / chunk_count_step));
  const double target_chunk_cost = std::max(total_cost / chunk_count, min_chunk_cost);
  // An item belongs to the interval of the cumulative cost that contains its midpoint.
  double cumulative_cost = 0;
  double last_interval = -1;
  for (size_t index = 0; const double cost : costs_) {
    const double interval = std::floor((cumulative_cost + cost / 2) / target_chunk_cost);
    if (interval > last_interval) chunks_.push_back({index, index});
    chunks_.back().end = ++index;
    cumulative_cost += cost;
    last_interval = interval;
  }
}

HashedDataset HashedDataset::open(const ConfigNode& config, const DataContext& context,
                                  const Communicator& communicator) {
  HashedDataset dataset;
  const std::vector<fs::path>& files = dataset.data.files;
  StringVector part_scans;
  if (communicator.size() > 1) {
    communicator.run_and_sync_errors([&] {
      part_scans = {scan_dataset_part(config, context, communicator.rank(), communicator.size())};
    });
    part_scans = all_gather_strings(communicator, part_scans);
  }
  DataContext scanned_context = context;
  scanned_context.part_scans = part_scans;
  communicator.run_and_sync_errors([&] {
    dataset = HashedDataset(make_dataset(config, scanned_context));
    if (communicator.is_root()) dataset.file_status_digest = compute_file_status_digest(files);
  });
  StringVector local_digests;
  communicator.run_and_sync_errors([&] {
    const Range local_range = own_share(communicator, files.size());
    local_digests =
        compute_file_digests(std::span(files).subspan(local_range.begin, local_range.size()));
  });
  dataset.file_digests = all_gather_strings(communicator, local_digests);
  dataset.key = compute_dataset_key(dataset.data, config, context.seed, dataset.file_digests);
  return dataset;
}

HashedDataset HashedDataset::make_lazy_copy(const ConfigNode& config,
                                            const DataContext& context) const {
  HashedDataset lazy_copy = *this;
  lazy_copy.data.make_loader = [config, context, expected_key = key](
                                   std::span<const size_t> requested_indices) -> ItemLoader {
    const auto reopened = std::make_shared<Dataset>(make_dataset(config, context));
    if (compute_dataset_key(*reopened, config, context.seed,
                            compute_file_digests(reopened->files)) != expected_key)
      throw make_changed_data_error(config.location.to_string());
    return [reopened, load_item = reopened->make_loader(requested_indices)](size_t index) {
      return load_item(index);
    };
  };
  return lazy_copy;
}

bool HashedDataset::has_changed() const {
  return !data.files.empty() && compute_file_status_digest(data.files) != file_status_digest;
}

std::span<const Range> HashedDataset::find_overlapping_chunks(Range item_range) const {
  if (item_range.size() == 0) return {};
  return {std::ranges::upper_bound(chunks_, item_range.begin, {}, &Range::end),
          std::ranges::lower_bound(chunks_, item_range.end, {}, &Range::begin)};
}

void HashedDataset::stream_chunks(
    std::span<const Range> ranges, const std::function<void(size_t, Item&)>& process_item,
    const std::function<bool(Range, std::span<const Item>)>& consume_chunk,
    const std::function<bool(Range)>& should_skip) const {
  if (ranges.empty()) return;
  std::vector<size_t> requested_indices;
  for (const Range range : ranges) add_indices(range, requested_indices);
  std::ranges::sort(requested_indices);
  const ItemLoader load_item = data.make_loader(requested_indices);
  const size_t min_batch_size = 4 * get_thread_count() - 3;
  for (auto next = ranges.begin(); next != ranges.end();) {
    std::vector<Range> batch;
    std::vector<size_t> indices;
    for (; next != ranges.end() && indices.size() < min_batch_size; ++next) {
      if (!should_skip || !should_skip(*next)) add_indices(batch.emplace_back(*next), indices);
    }
    std::vector<Item> items(indices.size());
    parallel_for(items.size(), [&](size_t i) {
      items[i] = load_item(indices[i]);
      process_item(indices[i], items[i]);
    });
    for (std::span<const Item> remaining = items; const Range range : batch) {
      if (!consume_chunk(range, remaining.first(range.size()))) return;
      remaining = remaining.subspan(range.size());
    }
  }
}

std::span<const Range> get_consecutive_chunks(const HashedDataset& dataset,
                                              const Communicator& communicator) {
  const Range range = own_share(communicator, dataset.get_chunks().size());
  return std::span(dataset.get_chunks()).subspan(range.begin, range.size());
}

std::vector<Range> get_local_chunks(const HashedDataset& dataset, std::span<const Range> chunks,
                                    const Communicator& communicator) {
  const DoubleVector& item_costs = dataset.get_costs();
  DoubleVector costs;
  // Run time may be superlinear in an item's size, so the chunks with the largest items are
  // assigned first.
  DoubleVector max_item_costs;
  for (const Range chunk : chunks) {
    const auto chunk_item_costs = std::span(item_costs).subspan(chunk.begin, chunk.size());
    costs.push_back(sum_sequentially(chunk_item_costs));
    max_item_costs.push_back(std::ranges::max(chunk_item_costs));
  }
  std::vector<Range> local_chunks;
  for (const size_t c :
       get_assigned_jobs(costs, communicator.rank(), communicator.size(), max_item_costs))
    local_chunks.push_back(chunks[c]);
  return local_chunks;
}

}  // namespace ballast
