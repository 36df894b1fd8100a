#include <ballast/analysis/distances.hpp>
#include <ballast/core/error.hpp>
#include <ballast/core/string_utils.hpp>

namespace ballast {
namespace {

// Returns the items of `against` in `range`, after the whole pipeline.
std::vector<Item> load_against_items(const AgainstItems& against, Range range,
                                     const DataTree& pipeline_state) {
  return run_with_error_context(
      [] { return "against"; },
      [&] {
        std::vector<Item> items = against.source->load(*against.pipeline, range);
        const std::vector<ItemMetadata>& metadata = against.source->get_dataset().items;
        parallel_for(items.size(), [&](size_t i) {
          throw_if_stop_requested();
          against.pipeline->run_fitted(items[i], metadata[range.begin + i].id, pipeline_state);
        });
        return items;
      });
}

// Collective.
FittedItems load_local_against_items(const Context& context, const AgainstItems& against,
                                     const DataTree& pipeline_state) {
  FittedItems fitted{.items = {context.communicator, against.pipeline->get_output_channels()},
                     .owned_items = std::make_unique<std::vector<Item>>()};
  const Range local_range = against.source->get_local_range();
  run_in_batches(
      context.communicator, local_range.size(),
      [&](Range batch) {
        std::ranges::move(
            load_against_items(against,
                               {local_range.begin + batch.begin, local_range.begin + batch.end},
                               pipeline_state),
            std::back_inserter(*fitted.owned_items));
      },
      context.make_progress_callback());
  for (const Item& item : *fitted.owned_items) fitted.items.local_items.push_back(&item);
  return fitted;
}

// The result refers to all arguments.
Sequence<AnyRepresentation> stream_against_items(const Communicator& communicator,
                                                 const AgainstItems& against,
                                                 const RepresentationTransformer& transformer,
                                                 const DistanceOutput& output) {
  const auto fetch_block = [&](Range range) {
    std::vector<Item> items;
    communicator.run_and_sync_errors(
        [&] { items = load_against_items(against, range, output.pipeline_state); });
    return transformer.make_batch_accessor(range.begin, std::move(items),
                                           output.representation_state);
  };
  return {.size = against.source->get_dataset().items.size(), .fetch = fetch_block};
}

// `columns` is null for the symmetric matrices of `rows`.
void compute_matrices(const Context& context, const DistanceSettings& settings,
                      const Sequence<AnyRepresentation>& rows,
                      const Sequence<AnyRepresentation>* columns,
                      const MatrixConsumer& consume_matrix, DistanceOutput& output) {
  const bool is_linear = settings.kernel_type == Kernel::Type::linear;
  const double gram_fraction = is_linear ? 0.5 : 0;
  if (is_linear) {
    DistributedMatrix gram =
        compute_gram_matrix(context.communicator, rows, columns,
                            context.make_phase(0, gram_fraction).make_progress_callback());
    consume_matrix("gram", gram, /*is_last_use=*/true);
  }
  DistributedMatrix matrix =
      compute_distance_matrix(context.communicator, rows, settings.transformer.p, columns,
                              context.make_phase(gram_fraction, 1).make_progress_callback());
  const size_t pair_count =
      matrix.row_count * (matrix.get_column_count() - (columns != nullptr ? 0 : 1));
  output.mean_distance = divide_as_double(matrix.compute_sum(), std::max<size_t>(pair_count, 1));
  const bool is_last_use = !settings.kernel_type || is_linear;
  consume_matrix("distances", matrix, is_last_use);
  if (is_last_use) return;
  const Kernel kernel = settings.kernel_width
                            ? Kernel{*settings.kernel_type, *settings.kernel_width}
                            : Kernel::from_median_heuristic(matrix, *settings.kernel_type);
  output.kernel_width = kernel.width;
  for (double& entry : matrix.local_block.values) entry = kernel(entry);
  consume_matrix("gram", matrix, /*is_last_use=*/true);
}

}  // namespace

DistanceSettings::DistanceSettings(const ConfigNode& config, const Pipeline& pipeline)
    : transformer(
          get_representation_types().make(config["distance"], pipeline.get_output_channels())),
      seed(parse_seed(config)) {
  if (!config["kernel"].is_null()) kernel_type = transformer.parse_kernel_type(config["kernel"]);
  if (config["width"].as_string() != "auto") kernel_width = config["width"].as_double();
}

void check_against_channels(const ConfigNode& against_option, const Pipeline& pipeline,
                            const Pipeline& against_pipeline) {
  const auto check_equal = [&](const Channels& actual, const Channels& expected) {
    if (std::ranges::equal(actual, expected, [](const Channel& a, const Channel& b) {
          return a.name == b.name && a.kind == b.kind && a.axes == b.axes &&
                 (a.unit == b.unit || a.unit.empty() || b.unit.empty());
        }))
      return;
    against_option.throw_error(
        fmt::format("its channels ({}) differ from the dataset's ({}) in name, kind, axes or unit; "
                    "both datasets must have the same channels",
                    join(get_channel_names(actual)), join(get_channel_names(expected))));
  };
  check_equal(against_pipeline.get_output_channels(), pipeline.get_output_channels());
  // The state of a fitted stage has entries per axis of its input.
  if (pipeline.has_fitted_phase())
    check_equal(against_pipeline.get_cached_channels(), pipeline.get_cached_channels());
}

DistanceOutput run_distances(const Context& context, const ItemSource& source,
                             const Pipeline& pipeline, const DistanceSettings& settings,
                             const std::optional<AgainstItems>& against,
                             const MatrixConsumer& consume_matrix) {
  const ExecutionScope scope = context.make_scope();
  const bool loads_columns = against && !against->is_streamed;
  const double row_fraction = item_loading_fraction / (loads_columns ? 2 : 1);
  const FittedItems fitted =
      load_fitted_items(context.make_phase(0, row_fraction), source, pipeline, settings.seed);
  const RepresentationTransformer& transformer = settings.transformer;
  DistanceOutput output{
      .pipeline_state = fitted.pipeline_state,
      .representation_state = transformer.fit(fitted.items, settings.seed.with("representation"))};
  FittedItems column_items;
  Sequence<AnyRepresentation> columns;
  if (loads_columns) {
    column_items = load_local_against_items(context.make_phase(row_fraction, item_loading_fraction),
                                            *against, output.pipeline_state);
    columns = transformer.transform_items(column_items.items, output.representation_state);
  } else if (against) {
    columns = stream_against_items(context.communicator, *against, transformer, output);
  }
  compute_matrices(context.make_phase(item_loading_fraction, 1), settings,
                   transformer.transform_items(fitted.items, output.representation_state),
                   against ? &columns : nullptr, consume_matrix, output);
  return output;
}

}  // namespace ballast
