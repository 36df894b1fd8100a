#include <ballast/core/error.hpp>
#include <ballast/core/string_utils.hpp>
#include <ballast/core/summation.hpp>
#include <ballast/measure/covariates.hpp>
#include <ballast/mpi/mpi_environment.hpp>
#include <ballast/report/text_table.hpp>
#include <ballast/runner/memory.hpp>

#include <algorithm>
#include <cmath>

namespace ballast {
namespace {

// The program, its libraries and its buffers.
constexpr size_t base_bytes = 50'000'000;
// An item's id, label and cost, summed over all copies of the metadata.
constexpr size_t metadata_bytes_per_item = 200;

size_t subtract_headroom(size_t available_bytes) { return available_bytes / 10 * 7; }

double estimate_item_bytes(const Item& item) {
  constexpr size_t channel_overhead_bytes = 200;
  size_t bytes = 0;
  for (const auto& [name, value] : item.channels) {
    if (const auto* measure = std::get_if<Measure>(&value)) {
      bytes +=
          channel_overhead_bytes + sizeof(double) * (measure->coordinates.size() + measure->size());
    }
  }
  return static_cast<double>(bytes);
}

// Measures a sample of up to 12 items (fewer if they are large) after the shared phase of a
// candidate.
class MemoryProbe {
 public:
  explicit MemoryProbe(const HashedDataset& dataset)
      : data_(dataset.data),
        costs_(dataset.get_costs()),
        cached_bytes_per_cost_(dataset.probed_bytes_per_cost) {
    constexpr double max_point_count = 1 << 20;
    const double max_item_count =
        max_point_count / sum_sequentially(costs_) * static_cast<double>(costs_.size());
    indices_ = Random(Seed(0)).sample_indices(
        std::clamp<size_t>(std::lround(max_item_count), 1, 12), costs_.size());
  }

  double measure_bytes_per_cost(const HyperparameterCandidate& candidate, const ItemCache& cache) {
    const std::string key = candidate.pipeline->get_shared_phase_key();
    if (cached_bytes_per_cost_.contains(key)) return cached_bytes_per_cost_[key];
    double bytes = 0;
    double cost = 0;
    for (const size_t index : indices_) {
      bytes += cache.contains(index)
                   ? estimate_item_bytes(cache.load({index, index + 1}).front())
                   : estimate_item_bytes(compute_item(*candidate.pipeline, index));
      cost += costs_[index];
    }
    return cached_bytes_per_cost_[key] = bytes / cost;
  }

 private:
  Item compute_item(const Pipeline& pipeline, size_t index) {
    if (raw_items_.empty()) {
      const ItemLoader load_item = data_.make_loader(indices_);
      for (const size_t probe_index : indices_) raw_items_[probe_index] = load_item(probe_index);
    }
    Item item = raw_items_.at(index);
    pipeline.run_unfitted(item, data_.items[index].id);
    return item;
  }

  const Dataset& data_;
  const DoubleVector& costs_;
  std::map<std::string, double>& cached_bytes_per_cost_;
  std::vector<size_t> indices_;
  std::map<size_t, Item> raw_items_;
};

// Assumes that each input point becomes `growth_factor` points in every channel.
double bound_bytes_per_cost(const HyperparameterCandidate& candidate) {
  constexpr size_t growth_factor = 8;
  size_t values_per_point = 0;
  for (const Channels& channels :
       {candidate.pipeline->get_cached_channels(), candidate.pipeline->get_output_channels()}) {
    for (const Channel& channel : channels) values_per_point += channel.axes.size() + 1;
  }
  return static_cast<double>(growth_factor * sizeof(double) * values_per_point);
}

MemoryEstimate compute_memory_estimate(
    const SweepPoint& sweep_point, Experiment::MemoryRequirement overhead,
    const std::function<double(const HyperparameterCandidate&)>& get_bytes_per_cost) {
  std::set<std::string> counted_keys;
  double resident_bytes_per_cost = 0;
  double max_copy_bytes_per_cost = 0;
  for (const HyperparameterCandidate& candidate : sweep_point.candidates) {
    if (!overhead.keeps_items_in_memory ||
        !counted_keys.insert(candidate.pipeline->get_shared_phase_key()).second)
      continue;
    const double bytes = get_bytes_per_cost(candidate);
    resident_bytes_per_cost += bytes;
    // A fitted phase works on a copy of the training items.
    if (candidate.pipeline->has_fitted_phase() || has_covariates(sweep_point.dataset->data.items))
      max_copy_bytes_per_cost = std::max(max_copy_bytes_per_cost, bytes);
  }
  resident_bytes_per_cost += max_copy_bytes_per_cost;
  const DoubleVector& costs = sweep_point.dataset->get_costs();

  // Items are indivisible, so any rank may get the largest one in addition to its partition.
  const double max_item_cost = std::ranges::max(costs);
  return {
      overhead.bytes.distributed_bytes +
          static_cast<size_t>(resident_bytes_per_cost * (sum_sequentially(costs) - max_item_cost)),
      base_bytes + overhead.bytes.replicated_bytes + metadata_bytes_per_item * costs.size() +
          static_cast<size_t>(resident_bytes_per_cost * max_item_cost)};
}

}  // namespace

MemoryEstimate estimate_task_memory(const SweepPoint& sweep_point,
                                    Experiment::MemoryRequirement overhead) {
  MemoryProbe probe(*sweep_point.dataset);
  return compute_memory_estimate(
      sweep_point, overhead, [&](const HyperparameterCandidate& candidate) {
        return probe.measure_bytes_per_cost(candidate, sweep_point.get_cache(*candidate.pipeline));
      });
}

DatasetSize estimate_dataset_size(const SweepPoint& sweep_point,
                                  const HyperparameterCandidate& candidate) {
  DatasetSize dataset_size = DatasetSize::from_metadata(sweep_point.dataset->data.items,
                                                        candidate.pipeline->get_output_channels());
  const double bytes =
      MemoryProbe(*sweep_point.dataset)
          .measure_bytes_per_cost(candidate, sweep_point.get_cache(*candidate.pipeline)) *
      sum_sequentially(sweep_point.dataset->get_costs());
  dataset_size.mean_point_count =
      divide_as_double(bytes, dataset_size.item_count * dataset_size.point_bytes);
  return dataset_size;
}

MemoryEstimate bound_task_memory(const SweepPoint& sweep_point,
                                 Experiment::MemoryRequirement overhead, size_t available_bytes) {
  const MemoryEstimate bound = compute_memory_estimate(sweep_point, overhead, bound_bytes_per_cost);
  return bound.compute_bytes_per_rank(1) <= subtract_headroom(available_bytes)
             ? bound
             : estimate_task_memory(sweep_point, overhead);
}

size_t compute_required_ranks(MemoryEstimate estimate, size_t rank_count, size_t available_bytes) {
  const size_t min_rank_count = estimate.compute_min_rank_count(available_bytes);
  if (min_rank_count <= rank_count)
    return std::min(rank_count,
                    estimate.compute_min_rank_count(subtract_headroom(available_bytes)));
  if (min_rank_count == SIZE_MAX) {
    throw InputError(
        "a task needs about {} on every rank, regardless of the rank count, but each rank has {}; "
        "allocate more memory per rank, or set --memory to the available amount",
        format_bytes(estimate.replicated_bytes), format_bytes(available_bytes));
  }
  throw InputError(
      "a task needs about {} on each of {} rank{}, but each rank has {}; it needs {} ranks with "
      "that much memory, or set --memory to the available amount",
      format_bytes(estimate.compute_bytes_per_rank(rank_count)), rank_count,
      rank_count == 1 ? "" : "s", format_bytes(available_bytes), min_rank_count);
}

size_t get_available_memory(const RunOptions& run_options, const Communicator& world_communicator) {
  return run_options.memory_per_rank > 0 ? run_options.memory_per_rank
                                         : compute_memory_per_rank(world_communicator);
}

size_t parse_byte_size(const ConfigNode& value) {
  const std::string text = to_lower(value.as_string());
  const size_t number_length = std::min(text.size(), text.find_first_not_of("0123456789."));
  const auto number = parse_double(text.substr(0, number_length));
  const std::string unit =
      text.substr(std::min(text.size(), text.find_first_not_of(' ', number_length)));
  for (int power = 1; const std::string prefix : {"k", "m", "g", "t"}) {
    const double bytes = std::ldexp(number.value_or(0), 10 * power++);
    if ((unit == prefix || unit == prefix + "b" || unit == prefix + "ib") && bytes >= 1 &&
        bytes < 1e18)
      return static_cast<size_t>(bytes);
  }
  value.throw_invalid_value("a size with its unit, such as 500M or 4G");
}

}  // namespace ballast
