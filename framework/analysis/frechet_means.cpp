#include <ballast/analysis/frechet_means.hpp>
#include <ballast/analysis/vectors.hpp>
#include <ballast/core/error.hpp>
#include <ballast/core/string_utils.hpp>
#include <ballast/core/summation.hpp>
#include <ballast/representations/frechet_mean.hpp>
#include <ballast/statistics/bands.hpp>

#include <algorithm>
#include <cmath>

namespace ballast {
namespace {

// The time of a search is at least quadratic in the bar count, and its costs are squared values.
constexpr size_t max_frechet_bar_count = 20'000;
constexpr double max_frechet_magnitude = 1e100;

// Returns the number of infinite bars.
size_t validate_frechet_input(const Barcode& barcode) {
  const std::vector<Bar> bars = expand_multiplicities(barcode.get_finite_bars());
  if (bars.size() > max_frechet_bar_count) {
    throw InputError(
        "has {} bars, but a Frechet mean allows at most {}; add the stage most_persistent",
        bars.size(), max_frechet_bar_count);
  }
  for (const Bar& bar : bars) {
    if (std::max(-bar.birth, bar.death) > max_frechet_magnitude) {
      throw InputError("the bar ({}, {}) exceeds {} in magnitude; rescale the diagrams", bar.birth,
                       bar.death, max_frechet_magnitude);
    }
  }
  return expand_multiplicities(barcode.get_infinite_bars()).size();
}

// The diagrams of one class in one channel.
struct FrechetProblem {
  std::vector<Barcode> barcodes;

  [[nodiscard]] std::vector<const Barcode*> list_operands() const {
    std::vector<const Barcode*> operands;
    operands.reserve(barcodes.size());
    for (const Barcode& barcode : barcodes) operands.push_back(&barcode);
    return operands;
  }
};

FrechetProblem make_frechet_problem(std::span<const Item> items, const Channel& channel,
                                    std::span<const LabelledItem> members,
                                    std::span<const ItemMetadata> metadata) {
  FrechetProblem problem;
  size_t expected_count = 0;
  for (const LabelledItem& member : members) {
    const std::string& id = metadata[member.item_index].id;
    run_with_error_context(
        [&] { return fmt::format("item '{}', channel '{}'", id, channel.name); },
        [&] {
          problem.barcodes.push_back(make_barcode(items[member.item_index], channel));
          const size_t infinite_count = validate_frechet_input(problem.barcodes.back());
          if (problem.barcodes.size() == 1) expected_count = infinite_count;
          if (infinite_count == expected_count) return;
          throw InputError(
              "has {} infinite bars, but item '{}' has {}, so no mean is at a finite distance from "
              "both; add the stage infinite_bars",
              infinite_count, metadata[members.front().item_index].id, expected_count);
        });
  }
  return problem;
}

// Returns the best estimate of each of `problems`. Collective.
std::vector<FrechetMeanEstimate> solve_frechet_problems(const Context& context,
                                                        std::span<const FrechetProblem> problems,
                                                        const FrechetSettings& settings) {
  std::vector<std::pair<size_t, size_t>> jobs;  // The problem and the restart.
  for (size_t p = 0; p < problems.size(); ++p) {
    const size_t restart_count = settings.restart_count > 0
                                     ? settings.restart_count
                                     : choose_frechet_restart_count(problems[p].list_operands());
    for (size_t r = 0; r < restart_count && !problems[p].barcodes.empty(); ++r)
      jobs.emplace_back(p, r);
  }
  // A row is the number of bars, the squared costs, and the coordinates.
  const auto compute_row = [&](size_t job_index) {
    const auto barcodes = problems[jobs[job_index].first].list_operands();
    const FrechetMeanEstimate estimate =
        estimate_frechet_mean(barcodes, settings.seed.with("frechet").with(jobs[job_index].second));
    DoubleVector row{static_cast<double>(estimate.diagram.size())};
    row.append_range(estimate.squared_costs);
    row.append_range(estimate.diagram.coordinates);
    return row;
  };
  const Matrix rows = compute_replicated_matrix(context.communicator, jobs.size(), compute_row,
                                                context.make_progress_callback());
  std::vector<FrechetMeanEstimate> estimates(problems.size());
  for (size_t j = 0; j < jobs.size(); ++j) {
    const auto [problem_index, restart] = jobs[j];
    const auto costs = rows.get_row(j).subspan(1, problems[problem_index].barcodes.size());
    const auto coordinates =
        rows.get_row(j).subspan(1 + costs.size(), 2 * static_cast<size_t>(rows(j, 0)));
    FrechetMeanEstimate& best = estimates[problem_index];
    if (restart == 0 || sum_sequentially(costs) < sum_sequentially(best.squared_costs))
      best = {counting_measure(2, {coordinates.begin(), coordinates.end()}),
              {costs.begin(), costs.end()}};
  }
  return estimates;
}

}  // namespace

Channels select_diagram_outputs(const ConfigNode& config, const Pipeline& pipeline) {
  Channels channels = pipeline.get_output_channels();
  std::erase_if(channels, [](const Channel& channel) { return !is_diagram(channel.kind); });
  if (!channels.empty()) return channels;
  throw_analysis_error(
      config,
      fmt::format("requires diagrams, but the pipeline outputs only {}; add a stage such as cech",
                  join(get_channel_names(pipeline.get_output_channels()))));
}

Channels make_unrotated_channels(Channels channels) {
  for (Channel& channel : channels) {
    const std::optional<size_t> dimension = channel.homology_dimension;
    channel = make_diagram_channel(channel.name, channel.unit);
    channel.homology_dimension = dimension;
  }
  return channels;
}

FrechetSettings::FrechetSettings(const ConfigNode& config, const Dataset& dataset,
                                 const Pipeline& pipeline)
    : channels(select_diagram_outputs(config, pipeline)),
      labels(make_band_labels(config, dataset.items)),
      restart_count(config["restarts"].as_string() == "auto" ? 0 : config["restarts"].as_size()),
      seed(parse_seed(config)) {}

FrechetMeans run_frechet_mean(const Context& context, const ItemSource& source,
                              const Pipeline& pipeline, const FrechetSettings& settings) {
  const ExecutionScope scope = context.make_scope();
  const FittedItems fitted = load_fitted_items(context.make_phase(0, item_loading_fraction), source,
                                               pipeline, settings.seed);
  const std::vector<ItemMetadata>& metadata = source.get_dataset().items;
  const size_t class_count = settings.labels.classes.size();
  const auto members = group_by_class(settings.labels.labelled_items, class_count);
  FrechetMeans result{settings.labels.classes, make_unrotated_channels(settings.channels),
                      std::vector<Item>(class_count), DoubleVector(class_count),
                      DoubleVector(metadata.size(), not_a_number)};
  DoubleVector squared_distances(metadata.size());
  const Context search_context = context.make_phase(item_loading_fraction, 1);
  for (size_t c = 0; c < settings.channels.size(); ++c) {
    const Channel& channel = settings.channels[c];
    const std::vector<Item> items = fetch_items(
        {context.communicator, {channel}, fitted.items.local_items}, {0, metadata.size()});
    std::vector<FrechetProblem> problems;
    context.communicator.run_and_sync_errors([&] {
      for (const auto& class_members : members)
        problems.push_back(make_frechet_problem(items, channel, class_members, metadata));
    });
    auto estimates = solve_frechet_problems(
        search_context.make_phase(divide_as_double(c, settings.channels.size()),
                                  divide_as_double(c + 1, settings.channels.size())),
        problems, settings);
    for (size_t k = 0; k < class_count; ++k) {
      for (size_t i = 0; i < members[k].size(); ++i)
        squared_distances[members[k][i].item_index] += estimates[k].squared_costs[i];
      result.means[k].set(channel.name, std::move(estimates[k].diagram));
    }
  }
  for (size_t k = 0; k < class_count; ++k) {
    for (const LabelledItem& member : members[k]) {
      result.energies[k] +=
          divide_as_double(squared_distances[member.item_index], members[k].size());
      result.distances[member.item_index] = std::sqrt(squared_distances[member.item_index]);
    }
  }
  return result;
}

}  // namespace ballast
