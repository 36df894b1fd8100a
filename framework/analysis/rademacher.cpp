#include <ballast/analysis/rademacher.hpp>
#include <ballast/core/string_utils.hpp>
#include <ballast/statistics/metrics.hpp>
#include <ballast/statistics/rademacher.hpp>

#include <fmt/core.h>

#include <cmath>

namespace ballast {

RademacherSettings::RademacherSettings(const ConfigNode& config, const Pipeline& pipeline)
    : centre_count(config["centres"].as_size()),
      draw_count(config["draws"].as_size()),
      seed(parse_seed(config)) {
  if (pipeline.get_output_channels().size() > 1) {
    throw_analysis_error(config,
                         fmt::format("requires exactly one channel, but the pipeline outputs {}; "
                                     "keep one, or add the stage 'merge'",
                                     join(get_channel_names(pipeline.get_output_channels()))));
  }
}

RademacherOutput run_rademacher(const Context& context, const ItemSource& source,
                                const Pipeline& pipeline, const RademacherSettings& settings) {
  const ExecutionScope scope = context.make_scope();
  const FittedItems fitted = load_fitted_items(context.make_phase(0, item_loading_fraction), source,
                                               pipeline, settings.seed);
  const Channel& channel = fitted.items.channels.front();
  const Seed seed = settings.seed.with("rademacher");
  const Measure centres = sample_perturbed_centres(
      sample_points(fitted.items, channel, settings.centre_count, seed.with("sample")),
      settings.centre_count, seed.with("centres"));
  const size_t item_count = source.get_dataset().items.size();
  std::vector<Measure> measures;
  double mass_sum = 0;
  double squared_mass_sum = 0;
  for (Item& item : fetch_items(fitted.items, {0, item_count})) {
    const double mass = measures.emplace_back(std::move(item.get(channel.name))).compute_mass();
    mass_sum += mass;
    squared_mass_sum += mass * mass;
  }
  constexpr size_t max_enumerated_item_count = 12;
  const bool is_enumerated = item_count <= max_enumerated_item_count;
  DoubleVector correlations = compute_max_ball_correlations(
      context.communicator, measures, centres,
      is_enumerated ? enumerate_signs(item_count)
                    : sample_signs(item_count, settings.draw_count, seed.with("signs")),
      context.make_phase(item_loading_fraction, 1).make_progress_callback());

  const auto [complexity, stddev, draw_count] = compute_mean_and_stddev(correlations);
  const double rms_mass = std::sqrt(divide_as_double(squared_mass_sum, item_count));
  const double bound = rms_mass * std::sqrt(divide_as_double(channel.axes.size() + 1, item_count));
  return {.correlations = std::move(correlations),
          .complexity = complexity,
          .standard_error = is_enumerated ? 0 : stddev / std::sqrt(draw_count),
          .mean_mass = divide_as_double(mass_sum, item_count),
          .rms_mass = rms_mass,
          .constant = bound > 0 ? complexity / bound : not_a_number,
          .pipeline_state = fitted.pipeline_state};
}

}  // namespace ballast
