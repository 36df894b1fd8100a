#include <ballast/core/string_utils.hpp>
#include <ballast/estimators/models/models.hpp>
#include <ballast/estimators/models/region_options.hpp>
#include <ballast/measure/local_features.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace ballast {
namespace {

constexpr std::int64_t max_region_count = 1'000'000;

bool is_series_channel(const Channel& channel) { return channel.kind == Kind::series; }

// Returns the counts that `auto` stands for.
RegionSamplerOptions get_default_region_counts(const Channels& channels) {
  const bool has_unordered_points = std::ranges::any_of(channels, [](const Channel& channel) {
    return !is_series_channel(channel) && !is_categorical(channel);
  });
  RegionSamplerOptions counts;
  if (has_unordered_points) counts.box_count = 4000;
  if (std::ranges::all_of(channels, is_diagram, &Channel::kind)) {
    counts.box_count = counts.half_space_count = 500 * std::clamp<size_t>(channels.size(), 2, 8);
  } else if (std::ranges::any_of(channels, is_pixel_cloud)) {
    counts.box_count = 3000;
    counts.half_space_count = 2000;
  }
  if (std::ranges::any_of(channels, is_series_channel)) counts.filter_count = 10'000;
  return counts;
}

Options make_half_space_options(const ValueType& count_type, const std::string& default_count) {
  return {
      {"half_spaces", count_type, default_count,
       "The number of half-spaces with random normals, over all channels."},
      {"filters", count_type, default_count,
       "The number of half-spaces in the delay embeddings of series: thresholds on dilated "
       "filters, some within a time window."},
      {"excess", accepts::number(0, 1), "0.2",
       "The fraction of the half-spaces and filters in which a point's mass is multiplied by "
       "its excess over the threshold. In a spectrum, the odds are three times as high."},
      {"categories", accepts::or_keyword(accepts::integer(0, max_region_count), "auto"), "auto",
       "The maximum number of categories, from channels such as Weisfeiler-Lehman colours and from "
       "'category_axes'. Those in the most training items are selected."},
      {"category_axes", accepts::optional(accepts::set_of(accepts::string())), "~",
       "Discrete axes, such as a chemical element, each of whose values is a candidate region."}};
}

size_t parse_region_count(const ConfigNode& option, size_t default_count, double budget_factor) {
  if (option.as_string() != "auto") return option.as_size();
  return static_cast<size_t>(std::ceil(budget_factor * static_cast<double>(default_count)));
}

void parse_category_options(const ConfigNode& config, double budget_factor,
                            RegionSamplerOptions& options) {
  constexpr size_t default_category_count = 4000;
  options.category_count =
      parse_region_count(config["categories"], default_category_count, budget_factor);
  options.category_axis_names = config["category_axes"].as_strings();
}

// Checks that `channels` have the category axes, and drops the count if they have no categories.
void match_categories_to_channels(const ConfigNode& config, const Channels& channels,
                                  RegionSamplerOptions& options) {
  if (!options.category_axis_names.empty()) {
    options.category_axis_names = parse_window_axes(config["category_axes"], channels);
  } else if (std::ranges::none_of(channels, is_categorical)) {
    options.category_count = 0;
  }
}

void check_filters_have_series(const ConfigNode& option, size_t filter_count,
                               const Channels& channels) {
  if (filter_count == 0 || std::ranges::any_of(channels, is_series_channel)) return;
  option.throw_error(
      fmt::format("filters require a channel of kind series, but the pipeline outputs only {}",
                  join(get_channel_names(channels))));
}

}  // namespace

Options make_region_options() {
  using namespace accepts;
  const ValueType count_type = or_keyword(integer(0, max_region_count), "auto");
  Options options{
      {"boxes", count_type, "auto",
       "The number of candidate boxes, over all channels and weightings. Every count that is auto "
       "follows from the kinds of the channels."},
      {"balls", count_type, "auto",
       "The number of candidate balls. Unlike boxes, they need axes of comparable scale."}};
  options.append_range(make_half_space_options(count_type, "auto"));
  options.append_range(Options{
      make_weightings_option(),
      {"lines", integer(2, 250), std::to_string(default_grid_line_count),
       "The number of grid lines per axis on which the sides of the boxes lie."},
      {"sides", integer(1), std::to_string(default_max_bounded_axes),
       "The maximum number of axes that a box bounds, excluding 'windows'."},
      {"windows", optional(set_of(string())), "~",
       "Axes, such as relative_time, that most boxes bound in addition to their randomly sampled "
       "axes. If unset: relative_slice, relative_row and relative_column, where they exist."}});
  return options;
}

RegionSamplerOptions parse_region_sampler_options(const ConfigNode& config,
                                                  const Channels& channels, double budget_factor) {
  RegionSamplerOptions options = get_default_region_counts(channels);
  options.box_count = parse_region_count(config["boxes"], options.box_count, budget_factor);
  options.ball_count = parse_region_count(config["balls"], options.ball_count, budget_factor);
  options.half_space_count =
      parse_region_count(config["half_spaces"], options.half_space_count, budget_factor);
  options.filter_count = parse_region_count(config["filters"], options.filter_count, budget_factor);
  check_filters_have_series(config["filters"], options.filter_count, channels);
  options.excess_fraction = config["excess"].as_double();
  options.grid_line_count = config["lines"].as_size();
  options.max_bounded_axes = config["sides"].as_size();
  options.window_axis_names = parse_window_axes(config["windows"], channels);
  options.weightings = parse_weightings(config["weightings"], channels);
  parse_category_options(config, budget_factor, options);
  match_categories_to_channels(config, channels, options);
  return options;
}

Options add_half_space_options(Options options) {
  const auto balls = std::ranges::find(options, "balls", &Option::name);
  options.insert_range(balls == options.end() ? balls : balls + 1,
                       make_half_space_options(accepts::integer(0, max_region_count), "0"));
  return options;
}

RegionSamplerOptions parse_half_space_options(const ConfigNode& config,
                                              RegionSamplerOptions options) {
  options.half_space_count = config["half_spaces"].as_size();
  options.filter_count = config["filters"].as_size();
  options.excess_fraction = config["excess"].as_double();
  parse_category_options(config, 1, options);
  return options;
}

RegionSamplerOptions parse_half_space_options(const ConfigNode& config, const Channels& channels,
                                              RegionSamplerOptions options) {
  check_filters_have_series(config["filters"], config["filters"].as_size(), channels);
  options = parse_half_space_options(config, std::move(options));
  match_categories_to_channels(config, channels, options);
  return options;
}

StringVector parse_window_axes(const ConfigNode& option, const Channels& channels) {
  if (option.is_null()) return {"relative_slice", "relative_row", "relative_column"};
  StringVector axes;
  for (const Channel& channel : channels) axes.append_range(channel.axes);
  for (const ConfigNode& window : option.children) {
    if (std::ranges::contains(axes, window.as_string())) continue;
    window.throw_error(fmt::format("no channel has an axis '{}'; {}", window.as_string(),
                                   suggest_name(window.as_string(), axes)));
  }
  return option.as_strings();
}

}  // namespace ballast
