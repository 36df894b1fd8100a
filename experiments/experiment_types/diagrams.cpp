#include <ballast/analysis/inputs.hpp>
#include <ballast/core/summation.hpp>
#include <ballast/formats/hdf5/ragged.hpp>
#include <ballast/learning/memory_estimate.hpp>
#include <ballast/runner/memory.hpp>
#include <ballast/runner/row_files.hpp>

#include "experiment_types/experiment_types.hpp"

#include <fmt/core.h>

#include <numeric>

namespace ballast {
namespace {

/// Runs only the pipeline. Its single task fits any fitted stages to all items, since there is no
/// test set, and counts the points. Measures that the cache lacks go to row files, one chunk at a
/// time.
class DiagramsExperiment : public Experiment {
 public:
  explicit DiagramsExperiment(const SweepPoint& sweep_point)
      : sweep_point_(sweep_point),
        candidate_(sweep_point.candidates.front()),
        item_metadata_(sweep_point.dataset->data.items) {}

  [[nodiscard]] std::vector<Task> list_tasks() const override { return {{}}; }

  [[nodiscard]] DataTree run(const Task& /*task*/, TaskContext& context) const override {
    const StringVector names = get_channel_names(get_pipeline().get_output_channels());
    DataTree result;
    std::vector<Int64Vector> offsets;
    if (get_pipeline().is_fully_cached()) {
      for (CachedMeasures& measures :
           sweep_point_.caches.front().locate_measures(context.communicator, names))
        offsets.push_back(std::move(measures.offsets));
    } else {
      offsets = write_measures(context, result);
    }
    for (size_t c = 0; c < names.size(); ++c) {
      result.groups["points"].attributes[names[c]] = offsets[c].back();
      result.groups["metrics"].attributes["mean_points_" + names[c]] =
          divide_as_double(offsets[c].back(), item_metadata_.size());
    }
    return result;
  }

  [[nodiscard]] Channels list_cached_measures() const override {
    return get_pipeline().is_fully_cached() ? get_pipeline().get_output_channels() : Channels{};
  }

  [[nodiscard]] bool keeps_items_in_memory() const { return get_pipeline().has_fitted_phase(); }

  // The largest chunk is in memory twice: serialised and as items.
  [[nodiscard]] MemoryRequirement estimate_memory() const override {
    const auto compute_chunk_bytes = [&](size_t total_bytes) {
      const DoubleVector& costs = sweep_point_.dataset->get_costs();
      double max_cost = 0;
      for (const Range chunk : sweep_point_.dataset->get_chunks())
        max_cost = std::max(max_cost,
                            sum_sequentially(std::span(costs).subspan(chunk.begin, chunk.size())));
      return static_cast<size_t>(static_cast<double>(total_bytes) * max_cost /
                                 sum_sequentially(costs));
    };
    // Measuring runs the pipeline on a few items, so it is done only if the estimate could matter.
    constexpr size_t negligible_bytes = 20'000'000;
    size_t max_chunk_bytes = compute_chunk_bytes(
        DatasetSize::from_metadata(item_metadata_, get_pipeline().get_output_channels())
            .compute_total_bytes());
    if (max_chunk_bytes > negligible_bytes)
      max_chunk_bytes = compute_chunk_bytes(
          estimate_dataset_size(sweep_point_, candidate_).compute_total_bytes());
    return {{.replicated_bytes = 2 * max_chunk_bytes + item_metadata_.size() * item_state_bytes},
            keeps_items_in_memory()};
  }

  [[nodiscard]] std::string describe() const override {
    return fmt::format("{} items", item_metadata_.size());
  }

 private:
  [[nodiscard]] const Pipeline& get_pipeline() const { return *candidate_.pipeline; }

  // Calls `consume_items` on consecutive blocks of this rank's items, after the whole pipeline.
  void stream_items(TaskContext& context, DataTree& result,
                    const std::function<void(Range, std::span<const Item>)>& consume_items) const {
    const Communicator& communicator = context.communicator;
    if (keeps_items_in_memory()) {
      const ItemSource& source = context.get_item_source(sweep_point_);
      const FittedItems fitted =
          load_fitted_items(context, source, get_pipeline(), sweep_point_.get_seed());
      result.groups["fitted"] = fitted.pipeline_state;
      communicator.run_and_sync_errors([&] {
        if (!fitted.owned_items->empty())
          consume_items(source.get_local_range(), *fitted.owned_items);
      });
      return;
    }
    const auto chunks = get_consecutive_chunks(*sweep_point_.dataset, communicator);
    const size_t step_count = all_reduce_max(communicator, chunks.size());
    for (size_t step = 0; step < step_count; ++step) {
      communicator.run_and_sync_errors([&] {
        if (step < chunks.size())
          consume_items(chunks[step], sweep_point_.caches.front().load(chunks[step]));
      });
      context.report_progress(divide_as_double(step + 1, step_count));
    }
  }

  // Writes the pipeline's output to row files, and returns the offsets of each channel.
  std::vector<Int64Vector> write_measures(TaskContext& context, DataTree& result) const {
    const Communicator& communicator = context.communicator;
    const Channels& channels = get_pipeline().get_output_channels();
    prepare_row_directory(communicator, context.task_directory);
    StringVector local_files;
    std::vector<Int64Vector> offsets(channels.size());
    stream_items(context, result, [&](Range range, std::span<const Item> items) {
      local_files.push_back(make_row_file_name("measures", range));
      hdf5::Group::write_checksummed_file(
          context.task_directory / local_files.back(), [&](const hdf5::Group& root) {
            for (const Channel& channel : channels)
              hdf5::write_ragged_array(root, channel.name, channel, items);
          });
      for (size_t c = 0; c < channels.size(); ++c) {
        for (const Item& item : items)
          offsets[c].push_back(std::ssize(item.get(channels[c].name).weights));
      }
    });
    for (size_t c = 0; c < channels.size(); ++c) {
      offsets[c] = communicator.all_gather(offsets[c]);
      offsets[c].insert(offsets[c].begin(), 0);
      std::partial_sum(offsets[c].begin(), offsets[c].end(), offsets[c].begin());
      DataTree metadata = hdf5::make_ragged_metadata(channels[c]);
      metadata.arrays["offsets"] = {offsets[c]};
      result.groups[sweep_point_group].groups["measures"].groups[channels[c].name] =
          std::move(metadata);
      const auto add_array = [&](const char* array_name, const hdf5::Shape& shape) {
        const std::string name = channels[c].name + "/" + array_name;
        add_row_array(communicator, context.task_directory, local_files,
                      {name, "../../measures/" + name, shape}, result);
      };
      const auto point_count = checked_cast<size_t>(offsets[c].back());
      add_array("points", {point_count, channels[c].axes.size()});
      add_array("weights", {point_count});
    }
    return offsets;
  }

  const SweepPoint& sweep_point_;
  const HyperparameterCandidate& candidate_;
  const std::vector<ItemMetadata>& item_metadata_;
};

}  // namespace

Component<ExperimentFactory> make_diagrams_component() {
  return {{"diagrams",
           "Runs only the pipeline, and stores the diagrams and the pipeline's output. Needs no "
           "labels.",
           {}},
          make_experiment<DiagramsExperiment>};
}

}  // namespace ballast
