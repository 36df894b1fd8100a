#include <ballast/analysis/diagram_bands.hpp>
#include <ballast/analysis/frechet_means.hpp>
#include <ballast/core/digest.hpp>
#include <ballast/core/error.hpp>
#include <ballast/estimators/representations/representation_transformer.hpp>
#include <ballast/topology/distance_to_measure.hpp>

#include <algorithm>
#include <cmath>
#include <set>

namespace ballast {
namespace {

// The number of items that every rank holds at a time.
constexpr size_t band_block_size = 8;

// The seed depends on the points, so that an item's band does not depend on its position or id.
Seed make_bootstrap_seed(Seed seed, const Item& item, const Channels& channels) {
  for (const Channel& channel : channels) {
    const std::span coordinates(item.get(channel.name).coordinates);
    seed = seed.with(compute_digest(
        {reinterpret_cast<const char*>(coordinates.data()), coordinates.size_bytes()}));
  }
  return seed;
}

Item resample_clouds(const Item& item, const Channels& channels, Seed seed) {
  Random random(seed);
  Item resampled;
  for (const Channel& channel : channels) {
    const Measure& cloud = item.get(channel.name);
    Measure sample{cloud.dimension};
    while (sample.size() < cloud.size()) {
      const size_t index = random.uniform_index(cloud.size());
      sample.add(cloud.get_point(index), cloud.weights[index]);
    }
    resampled.set(channel.name, std::move(sample));
  }
  return resampled;
}

// Returns the Hausdorff distance between `cloud` and a bootstrap resample of it.
double sample_hausdorff_distance(const Measure& cloud, Seed seed) {
  Random random(seed);
  std::vector<bool> is_drawn(cloud.size());
  for (size_t i = 0; i < cloud.size(); ++i) is_drawn[random.uniform_index(cloud.size())] = true;
  Measure drawn{cloud.dimension};
  Measure omitted{cloud.dimension};
  for (size_t i = 0; i < cloud.size(); ++i) (is_drawn[i] ? drawn : omitted).add(cloud.get_point(i));
  if (omitted.size() == 0) return 0;
  return std::ranges::max(
      compute_distance_to_measure(drawn, omitted, std::vector<size_t>{1}).front());
}

FiltrationSource find_filtration_source(const ConfigNode& config, const Dataset& dataset) {
  static const std::set<std::string> length_preserving_types{"birth_persistence", "infinite_bars",
                                                             "most_persistent"};
  ConfigNode earlier_stages{.type = ConfigNode::Type::list};
  const ConfigNode* filtration = nullptr;
  for (const ConfigNode& stage : config["pipeline"].children) {
    if (!stage["enabled"].as_bool()) continue;
    const std::string& type = stage["type"].as_string();
    if (filtration != nullptr) {
      if (!length_preserving_types.contains(type)) return {};
    } else if (type == "cech" || type == "rips") {
      filtration = &stage;
    } else {
      earlier_stages.children.push_back(stage);
    }
  }
  if (filtration == nullptr) return {};
  const auto is_set = [&](const char* key) {
    return filtration->find(key) != nullptr && !(*filtration)[key].is_null();
  };
  auto stages = std::make_shared<const Pipeline>(
      earlier_stages, dataset.channels, parse_seed(config), Pipeline::ItemSeed::content, 0);
  const Channels& clouds = stages->get_output_channels();
  if (clouds.size() != 1 || clouds[0].kind != Kind::cloud || is_set("radii") ||
      (is_set("from") && (*filtration)["from"].scalar != clouds[0].name))
    return {};
  return {std::move(stages), (*filtration)["type"].as_string() == "rips" ? 2.0 : 1.0,
          is_set("threshold") ? (*filtration)["threshold"].as_double() : infinity};
}

// Returns the bars of `barcode` that are longer than `min_length` if they end at `max_death`,
// longest first.
Measure select_longer_bars(const Barcode& barcode, double min_length, double max_death = infinity) {
  std::vector<Bar> bars = barcode.get_infinite_bars();
  bars.append_range(barcode.get_finite_bars());
  std::ranges::stable_sort(bars, std::greater(), &Bar::get_length);
  Measure diagram{2};
  for (const Bar& bar : bars) {
    if (std::min(bar.death, max_death) - bar.birth > min_length)
      diagram.add({bar.birth, bar.death}, bar.weight);
  }
  return diagram;
}

// An item, as every rank holds it during its bootstrap.
struct BootstrapItem {
  Item clouds;
  std::vector<Barcode> barcodes;  // Per channel.
  Seed seed;
};

// Returns, per channel, the width of a band that covers the deviation of one resample. A sample is
// a subset of its support, so their filtrations are interleaved on one side only, and a bar of
// noise is no longer than the Hausdorff distance. The bottleneck distance moves both ends of a bar.
DoubleVector sample_band_widths(const BootstrapItem& item, const std::string& id, size_t resample,
                                const Channels& cloud_channels, const Pipeline& pipeline,
                                const DataTree& pipeline_state, const BandSettings& settings) {
  const Seed seed = item.seed.with(resample);
  DoubleVector widths;
  if (settings.filtration.stages) {
    const double distance =
        sample_hausdorff_distance(item.clouds.get(cloud_channels[0].name), seed);
    widths.assign(settings.channels.size(), settings.filtration.units_per_radius * distance);
    return widths;
  }
  Item resampled = resample_clouds(item.clouds, cloud_channels, seed);
  pipeline.run_all(resampled, id, pipeline_state);
  const auto compute_widths = [&] {
    for (size_t c = 0; c < settings.channels.size(); ++c) {
      const Barcode barcode = make_barcode(resampled, settings.channels[c]);
      widths.push_back(2 * compute_bottleneck_distance(item.barcodes[c], barcode));
    }
  };
  run_with_error_context([&] { return "item '" + id + "'"; }, compute_widths);
  return widths;
}

// `widths` has a row for each resample of `item`, from `first_row`.
void append_band(const BootstrapItem& item, const Matrix& widths, size_t first_row,
                 const BandSettings& settings, DiagramBands& bands) {
  Item& diagrams = bands.diagrams.emplace_back();
  Item& signal = bands.signal.emplace_back();
  for (size_t c = 0; c < item.barcodes.size(); ++c) {
    DoubleVector values(settings.resample_count);
    for (size_t r = 0; r < values.size(); ++r) values[r] = widths(first_row + r, c);
    std::ranges::sort(values);
    // The quantile can equal the length of the longest bar of noise, up to rounding.
    const double width = (1 + 1e-9) * values[settings.quantile_rank - 1];
    bands.widths.values.push_back(width);
    diagrams.set(settings.channels[c].name, select_longer_bars(item.barcodes[c], 0));
    signal.set(settings.channels[c].name,
               select_longer_bars(item.barcodes[c], width, settings.filtration.max_value));
  }
}

}  // namespace

BandSettings::BandSettings(const ConfigNode& config, const Dataset& dataset,
                           const Pipeline& pipeline)
    : resample_count(config["resamples"].as_size()), seed(parse_seed(config)) {
  for (const Channel& channel : dataset.channels) {
    if (channel.kind == Kind::cloud) continue;
    throw_analysis_error(
        config, fmt::format("resamples the points of clouds, but channel '{}' is of kind {}; pass "
                            "the clouds, with a stage such as cech",
                            channel.name, to_string(channel.kind)));
  }
  channels = select_diagram_outputs(config, pipeline);
  const std::string& method = config["method"].as_string();
  if (method != "bottleneck") filtration = find_filtration_source(config, dataset);
  if (method == "hausdorff" && !filtration.stages) {
    config["method"].throw_error(
        "hausdorff requires a pipeline that outputs the bars of one unweighted cech or rips stage, "
        "with their lengths unchanged; use bottleneck");
  }
  const double confidence = config["confidence"].as_double();
  quantile_rank =
      static_cast<size_t>(std::ceil(confidence * static_cast<double>(resample_count + 1) - 1e-9));
  if (quantile_rank > resample_count) {
    config["resamples"].throw_error(
        fmt::format("must be at least {} for a confidence of {}, got {}",
                    std::ceil(confidence / (1 - confidence) - 1e-6), confidence, resample_count));
  }
}

DiagramBands run_confidence_band(const Context& context, const ItemSource& source,
                                 const Pipeline& pipeline, const BandSettings& settings) {
  const ExecutionScope scope = context.make_scope();
  const Communicator& communicator = context.communicator;
  const Dataset& dataset = source.get_dataset();
  const size_t item_count = dataset.items.size();
  constexpr double loading_fraction = 0.02;
  const FittedItems fitted =
      load_fitted_items(context.make_phase(0, loading_fraction), source, pipeline, settings.seed);
  const std::vector<size_t> indices = make_iota(item_count);
  const Range local_range = source.get_local_range();
  std::vector<Item> local_clouds(local_range.size());
  const Pipeline* const cloud_stages = settings.filtration.stages.get();
  source.for_each_raw_item(communicator, source.select_local_indices(indices),
                           [&](size_t i, Item& item) {
                             if (cloud_stages != nullptr)
                               cloud_stages->run_all(item, dataset.items[local_range.begin + i].id,
                                                     fitted.pipeline_state);
                             local_clouds[i] = std::move(item);
                           });
  DistributedItems all_clouds{communicator, cloud_stages != nullptr
                                                ? cloud_stages->get_output_channels()
                                                : dataset.channels};
  for (const Item& item : local_clouds) all_clouds.local_items.push_back(&item);
  const DistributedItems all_diagrams{communicator, settings.channels, fitted.items.local_items};

  DiagramBands bands{make_unrotated_channels(settings.channels),
                     {local_range.size(), settings.channels.size()}};
  const Context bootstrap_context = context.make_phase(loading_fraction, 1);
  for (size_t begin = 0; begin < item_count; begin += band_block_size) {
    const Range block{begin, std::min(begin + band_block_size, item_count)};
    std::vector<Item> clouds = fetch_items(all_clouds, block);
    const std::vector<Item> diagrams = fetch_items(all_diagrams, block);
    std::vector<BootstrapItem> items;
    communicator.run_and_sync_errors([&] {
      for (size_t i = 0; i < block.size(); ++i) {
        const Seed seed =
            make_bootstrap_seed(settings.seed.with("bootstrap"), clouds[i], all_clouds.channels);
        items.push_back({std::move(clouds[i]), {}, seed});
        for (const Channel& channel : settings.channels)
          items.back().barcodes.push_back(make_barcode(diagrams[i], channel));
      }
    });
    const auto compute_row = [&](size_t row) {
      const size_t i = row / settings.resample_count;
      return sample_band_widths(items[i], dataset.items[begin + i].id,
                                row % settings.resample_count, all_clouds.channels, pipeline,
                                fitted.pipeline_state, settings);
    };
    const Context block_context = bootstrap_context.make_phase(
        divide_as_double(block.begin, item_count), divide_as_double(block.end, item_count));
    const Matrix widths =
        compute_replicated_matrix(communicator, block.size() * settings.resample_count, compute_row,
                                  block_context.make_progress_callback());
    const Range local_block = local_range.clamp_to(block);
    for (size_t i = local_block.begin - begin; i < local_block.end - begin; ++i)
      append_band(items[i], widths, i * settings.resample_count, settings, bands);
  }
  return bands;
}

}  // namespace ballast
