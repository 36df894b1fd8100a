#include <ballast/core/atomic_file.hpp>
#include <ballast/core/digest.hpp>
#include <ballast/core/error.hpp>
#include <ballast/core/exit_hook.hpp>
#include <ballast/core/file_checksum.hpp>
#include <ballast/core/progress_reporter.hpp>
#include <ballast/core/threads.hpp>
#include <ballast/core/version.hpp>
#include <ballast/formats/hdf5/ragged.hpp>
#include <ballast/formats/hdf5/tree_file.hpp>
#include <ballast/parallel/failure_notifier.hpp>
#include <ballast/runner/item_cache.hpp>

#include <algorithm>

namespace ballast {

namespace fs = std::filesystem;

namespace {

constexpr const char* signatures_name = ".signatures";  // no channel starts with a dot

void log_duplicates(const ContentIndex& index, std::span<const ItemMetadata> items,
                    const RunOptions& run_options) {
  if (const size_t count = index.count_duplicates(); count > 0) {
    size_t example_index = 0;
    while (index.first_occurrences[example_index] == example_index) ++example_index;
    run_options.log_line(
        fmt::format("duplicate items: {} of {} ('{}' is identical to '{}'); duplicates stay in the "
                    "same set of a split, and count once in a test",
                    count, items.size(), items[example_index].id,
                    items[index.first_occurrences[example_index]].id));
  }
  if (index.coincident_count > 0) {
    run_options.log_line(fmt::format(
        "graphs or near-empty items identical to an earlier one: {} of {}; they coincide by "
        "chance, and count as independent",
        index.coincident_count, items.size()));
  }
}

}  // namespace

ItemCache::ItemCache(const fs::path& cache_directory, std::shared_ptr<const HashedDataset> dataset,
                     std::shared_ptr<const Pipeline> pipeline)
    : dataset_(std::move(dataset)),
      pipeline_(std::move(pipeline)),
      key_(compute_digest(get_build_id() + dataset_->key + pipeline_->get_cached_phase_key())),
      directory_(cache_directory / key_) {}

fs::path ItemCache::get_chunk_file(Range chunk) const {
  return directory_ / fmt::format("{}-{}.h5", chunk.begin, chunk.end - 1);
}

bool ItemCache::is_filled() const {
  return std::ranges::all_of(dataset_->get_chunks(),
                             [&](Range chunk) { return fs::exists(get_chunk_file(chunk)); });
}

bool ItemCache::contains(size_t item_index) const {
  return has_valid_checksum(
      get_chunk_file(dataset_->find_overlapping_chunks({item_index, item_index + 1}).front()));
}

void ItemCache::fill(const Communicator& communicator, const RunOptions& run_options) const {
  fill_chunks(communicator, run_options);
  const bool needs_index = communicator.is_root() && !has_valid_checksum(get_index_file());
  if (communicator.all_reduce_sum(needs_index ? 1 : 0) > 0) write_content_index(communicator);
  communicator.run_on_root(
      [&] { log_duplicates(read_content_index(), dataset_->data.items, run_options); });
}

void ItemCache::write_content_index(const Communicator& communicator) const {
  Int64Vector signatures;
  communicator.run_and_sync_errors([&] {
    for (const Range chunk : get_consecutive_chunks(*dataset_, communicator)) {
      signatures.append_range(std::get<Int64Vector>(
          hdf5::Group::open(get_chunk_file(chunk)).read(signatures_name).values));
    }
  });
  signatures = communicator.all_gather(signatures);
  communicator.run_on_root([&] {
    hdf5::Group::write_checksummed_file(get_index_file(), [&](const hdf5::Group& root) {
      hdf5::write_tree(root, ContentIndex::build(signatures, dataset_->data.channels).save());
    });
  });
}

ContentIndex ItemCache::read_content_index() const {
  return ContentIndex::load(hdf5::read_tree(hdf5::Group::open(get_index_file())));
}

void ItemCache::fill_chunks(const Communicator& communicator, const RunOptions& run_options) const {
  std::vector<Range> missing_chunks =
      get_local_chunks(*dataset_, dataset_->get_chunks(), communicator);
  std::erase_if(missing_chunks,
                [&](Range chunk) { return has_valid_checksum(get_chunk_file(chunk)); });
  missing_chunks = communicator.all_gather(missing_chunks);
  if (missing_chunks.empty()) return;
  std::ranges::sort(missing_chunks, {}, &Range::begin);
  communicator.run_on_root([&] {
    ensure_directory(directory_);
    remove_stale_temporary_files(directory_);
  });

  // Items read after the data changed would otherwise stay cached under the key of the old
  // contents.
  const auto invalidate_if_data_changed = [&] {
    if (!dataset_->has_changed()) return;
    for (const Range chunk : missing_chunks) fs::remove(get_chunk_file(chunk));
    fs::remove(get_index_file());
    throw make_changed_data_error(dataset_->data.files.front().string());
  };
  const ExitHook exit_hook([&] {
    if (communicator.is_root()) invalidate_if_data_changed();
  });
  try {
    compute_chunks(missing_chunks, communicator, run_options);
  } catch (const std::exception& error) {
    if (communicator.is_collective(error)) communicator.run_on_root(invalidate_if_data_changed);
    throw;
  }
  communicator.run_on_root(invalidate_if_data_changed);
}

void ItemCache::compute_chunks(std::span<const Range> missing_chunks,
                               const Communicator& communicator,
                               const RunOptions& run_options) const {
  const std::vector<ItemMetadata>& metadata = dataset_->data.items;
  ProgressReporter progress(
      fmt::format("{} {} items",
                  pipeline_->get_stored_diagrams().empty() ? "reading" : "diagrams of",
                  metadata.size()),
      run_options.log);
  // Concurrent shards start at different chunks, and skip the chunks that other shards have
  // written.
  auto local_chunks = get_local_chunks(*dataset_, missing_chunks, communicator);
  const Shard shard = run_options.shard.value_or(Shard{});
  std::ranges::rotate(
      local_chunks, local_chunks.begin() + checked_cast<std::ptrdiff_t>(local_chunks.size() *
                                                                        shard.index / shard.count));
  FailureNotifier::run_monitored(communicator, [&](const FailureNotifier& notifier) {
    size_t completed_count = 0;
    std::vector<Int64Vector> signatures(metadata.size());
    dataset_->stream_chunks(
        local_chunks,
        [&](size_t index, Item& item) {
          throw_if_stop_requested();
          signatures[index] = compute_item_signature(item, dataset_->data.channels);
          pipeline_->run_cached(item, metadata[index].id);
        },
        [&](Range chunk, std::span<const Item> items) {
          Int64Vector chunk_signatures;
          for (size_t i = chunk.begin; i < chunk.end; ++i)
            chunk_signatures.append_range(std::exchange(signatures[i], {}));
          write_chunk(chunk, items, std::move(chunk_signatures));
          throw_if_stop_requested();
          progress.update(divide_as_double(++completed_count, local_chunks.size()));
          return !notifier.has_peer_failed();
        },
        [&](Range chunk) { return has_valid_checksum(get_chunk_file(chunk)); });
  });
  progress.finish();
}

void ItemCache::write_chunk(Range chunk, std::span<const Item> items,
                            Int64Vector signatures) const {
  std::map<std::string, Channel> channels;
  for (const auto& [channel, cached_name] : pipeline_->get_stored_diagrams())
    channels[cached_name] = channel;
  for (const Channel& channel : pipeline_->get_cached_channels()) channels[channel.name] = channel;
  hdf5::Group::write_checksummed_file(get_chunk_file(chunk), [&](const hdf5::Group& root) {
    root.write(signatures_name, {std::move(signatures)});
    for (const auto& [name, channel] : channels)
      hdf5::write_ragged_array(root, name, channel, items);
  });
}

std::vector<Item> ItemCache::load(Range item_range) const {
  std::vector<Item> loaded_items(item_range.size());
  for (const Range chunk : dataset_->find_overlapping_chunks(item_range)) {
    throw_if_stop_requested();
    const Range overlap = chunk.clamp_to(item_range);
    const std::span chunk_items(&loaded_items[overlap.begin - item_range.begin], overlap.size());
    const auto root = hdf5::Group::open(get_chunk_file(chunk));
    for (const Channel& channel : pipeline_->get_cached_channels()) {
      auto measures = hdf5::RaggedReader(root.open_group(channel.name))
                          .read(overlap.begin - chunk.begin, overlap.end - chunk.begin);
      for (size_t i = 0; i < chunk_items.size(); ++i)
        chunk_items[i].set(channel.name, std::move(measures[i]));
    }
    parallel_for(chunk_items.size(), [&](size_t i) {
      pipeline_->run_shared(chunk_items[i], dataset_->data.items[overlap.begin + i].id);
    });
  }
  return loaded_items;
}

std::vector<CachedMeasures> ItemCache::locate_measures(const Communicator& communicator,
                                                       const StringVector& names) const {
  if (names.empty()) return {};
  // For each chunk and name: the extents of the points and the weights, and each item's size.
  std::vector<size_t> fields;
  communicator.run_and_sync_errors([&] {
    for (const Range chunk : get_consecutive_chunks(*dataset_, communicator)) {
      const auto root = hdf5::Group::open(get_chunk_file(chunk));
      for (const std::string& name : names) {
        const hdf5::Group group = root.open_group(name);
        for (const char* array_name : {"points", "weights"}) {
          const auto [offset, byte_count] = group.locate_array(array_name);
          fields.insert(fields.end(), {offset, byte_count});
        }
        const DataTree ragged{.arrays = {{"offsets", group.read("offsets")}}};
        const auto offsets = ragged.get_indices("offsets", chunk.size() + 1, SIZE_MAX);
        for (size_t i = 0; i < chunk.size(); ++i) fields.push_back(offsets[i + 1] - offsets[i]);
      }
    }
  });
  fields = communicator.all_gather(fields);
  std::vector<CachedMeasures> located(names.size());
  for (const size_t* field = fields.data(); const Range chunk : dataset_->get_chunks()) {
    const fs::path file = get_chunk_file(chunk);
    for (auto& [offsets, points, weights] : located) {
      points.push_back({file, field[0], field[1]});
      weights.push_back({file, field[2], field[3]});
      field += 4;
      for (size_t i = 0; i < chunk.size(); ++i)
        offsets.push_back(offsets.back() + checked_cast<std::int64_t>(*field++));
    }
  }
  return located;
}

}  // namespace ballast
