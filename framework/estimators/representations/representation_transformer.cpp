#include <ballast/core/error.hpp>
#include <ballast/core/string_utils.hpp>
#include <ballast/estimators/representations/transformer_helpers.hpp>

namespace ballast {

Sequence<AnyRepresentation> RepresentationTransformer::transform_items(
    const DistributedItems& items, const DataTree& state) const {
  const Range local_range = compute_global_range(items.communicator, items.local_items.size());
  Sequence<AnyRepresentation> sequence{items.communicator.all_reduce_sum(local_range.size()),
                                       [this, &items, &state, local_range](size_t i) {
                                         return transform(*items.local_items[i - local_range.begin],
                                                          state);
                                       },
                                       local_range};
  if (items.communicator.size() == 1) return sequence;
  sequence.fetch = [this, &items, &state](Range range) {
    return make_batch_accessor(range.begin, fetch_items(items, range), state);
  };
  return sequence;
}

Sequence<AnyRepresentation>::ElementGetter RepresentationTransformer::make_batch_accessor(
    size_t first_index, std::vector<Item> items, const DataTree& state) const {
  return [this, &state, first_index,
          owned_items = std::make_shared<std::vector<Item>>(std::move(items))](size_t i) {
    return transform((*owned_items)[i - first_index], state);
  };
}

size_t RepresentationTransformer::estimate_representation_bytes(
    const DatasetSize& dataset_size) const {
  constexpr size_t overhead_bytes = 400;
  return dataset_size.item_count *
         (overhead_bytes + sizeof(double) * vector_length +
          static_cast<size_t>(estimate_extra_bytes(dataset_size.mean_point_count)));
}

MemoryEstimate RepresentationTransformer::estimate_pairwise_memory(
    const DatasetSize& rows, const DatasetSize& columns) const {
  DatasetSize row_band = rows;
  DatasetSize column_block = columns;
  row_band.item_count = std::min(rows.item_count, PairwiseComputation::max_row_block_size);
  column_block.item_count =
      std::min(ceil_div(columns.item_count, 2), PairwiseComputation::max_column_block_size);
  // The points of a block exist three times: in the send buffer, in the receive buffer and
  // unpacked.
  const size_t resident_bytes = estimate_representation_bytes(row_band) +
                                estimate_representation_bytes(column_block) +
                                3 * column_block.compute_total_bytes();
  const size_t matrix_bytes = sizeof(double) * rows.item_count * columns.item_count;
  const size_t strip_bytes =
      3 * sizeof(double) * PairwiseComputation::max_column_block_size * rows.item_count;
  // With few items, the bands and blocks shrink as the rank count grows.
  return rows.item_count <= PairwiseComputation::max_row_block_size
             ? MemoryEstimate{matrix_bytes + resident_bytes, strip_bytes}
             : MemoryEstimate{matrix_bytes, resident_bytes + strip_bytes};
}

void RepresentationTransformer::require_vectors(const ConfigNode& config) const {
  if (capabilities.has_vector) return;
  const std::string& type = config["type"].as_string();
  config.throw_error(fmt::format(
      "'{}' does not produce a fixed-length vector{}; use a representation such as grid_landscape",
      type, config.find("levels") != nullptr ? " without 'levels'" : ""));
}

Kernel::Type RepresentationTransformer::parse_kernel_type(const ConfigNode& option) const {
  // The Gaussian kernel is positive definite for Euclidean distances, and the Laplacian kernel for
  // the others that it is chosen for.
  if (option.as_string() == "auto")
    return is_euclidean() ? Kernel::Type::gaussian : Kernel::Type::laplacian;
  const Kernel::Type shape = Kernel::parse_type(option.as_string());
  if (shape == Kernel::Type::linear && !capabilities.has_scalar_product)
    option.throw_error("this representation has no scalar product; use laplacian");
  return shape;
}

const ComponentRegistry<TransformerFactory>& get_representation_types() {
  const auto make_components = [] {
    auto components = transformers::make_vector_types();
    std::ranges::move(transformers::make_distance_types(), std::back_inserter(components));
    return components;
  };
  static const ComponentRegistry<TransformerFactory> table(
      "representation", make_components(),
      {{"channels", accepts::optional(accepts::set_of(accepts::string())), "~",
        "The channels to represent; by default all compatible channels."}});
  return table;
}

Channels select_channels(const ConfigNode& config, const Channels& channels,
                         bool (*accepts_kind)(Kind)) {
  Channels compatible;
  std::ranges::copy_if(channels, std::back_inserter(compatible), accepts_kind, &Channel::kind);
  if (compatible.empty()) {
    config.throw_error(
        fmt::format("'{}' requires diagrams, but the pipeline outputs only {}; add a stage such as "
                    "cech or, if the data are diagrams, set `kind: diagram` in the dataset",
                    config["type"].as_string(), join(get_channel_names(channels))));
  }
  if (config["channels"].is_null()) return compatible;
  Channels selected;
  for (const ConfigNode& name : config["channels"].children) {
    const auto found = std::ranges::find(compatible, name.as_string(), &Channel::name);
    if (found == compatible.end()) {
      name.throw_error(fmt::format("no channel '{}' of a compatible kind; {}", name.as_string(),
                                   suggest_name(name.as_string(), get_channel_names(compatible))));
    }
    selected.push_back(*found);
  }
  return selected;
}

Barcode make_barcode(const Item& item, const Channel& channel) {
  return Barcode(item.get(channel.name), get_ordinate(channel));
}

DiagramBounds DiagramBounds::compute(const DistributedItems& items, const Channels& channels) {
  static constexpr DiagramBounds empty_bounds{infinity, -infinity, infinity, -infinity, 0, 0};
  const auto extend_bounds = [](DiagramBounds& bounds, const DiagramBounds& other) {
    bounds = {
        std::min(bounds.min_birth, other.min_birth),   std::max(bounds.max_birth, other.max_birth),
        std::min(bounds.min_death, other.min_death),   std::max(bounds.max_death, other.max_death),
        std::max(bounds.max_length, other.max_length), bounds.mean_max_length + other.max_length};
  };
  std::vector<DiagramBounds> local_bounds(items.local_items.size(), empty_bounds);
  items.communicator.run_and_sync_errors([&] {
    parallel_for(local_bounds.size(), [&](size_t i) {
      for (const Channel& channel : channels) {
        const Barcode barcode = make_barcode(*items.local_items[i], channel);
        for (const Bar& bar : barcode.get_finite_bars())
          extend_bounds(local_bounds[i],
                        {bar.birth, bar.birth, bar.death, bar.death, bar.get_length()});
        for (const Bar& bar : barcode.get_infinite_bars())
          extend_bounds(local_bounds[i], {bar.birth, bar.birth, infinity, -infinity, 0});
      }
    });
  });
  DiagramBounds global_bounds = empty_bounds;
  size_t nonempty_item_count = 0;
  for (const DiagramBounds& bounds : items.communicator.all_gather(local_bounds)) {
    extend_bounds(global_bounds, bounds);
    nonempty_item_count += bounds.max_length > 0 ? 1 : 0;
  }
  if (global_bounds.min_birth == infinity) return {};
  if (nonempty_item_count == 0)
    return {global_bounds.min_birth, global_bounds.max_birth, global_bounds.max_birth,
            global_bounds.max_birth + 1};
  global_bounds.mean_max_length =
      divide_as_double(global_bounds.mean_max_length, nonempty_item_count);
  return global_bounds;
}

}  // namespace ballast
