#include <ballast/core/random.hpp>
#include <ballast/core/string_utils.hpp>
#include <ballast/measure/fourier.hpp>
#include <ballast/regions/filter_bank.hpp>
#include <ballast/regions/linear_filter.hpp>
#include <ballast/regions/rule_formatter.hpp>
#include <ballast/regions/shapes/half_space.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace ballast {
namespace {

// The axis count, the differencing flag and the dilation.
constexpr size_t leading_parameter_count = 3;
// The two ends of the window, and the threshold.
constexpr size_t trailing_parameter_count = 3;

bool is_integer_in_range(double value, double min_value, double max_value) {
  return value >= min_value && value <= max_value && value == std::floor(value);
}

// Returns, for example, "x - 0.5 y".
std::string format_linear_combination(const StringVector& names,
                                      std::span<const double> coefficients) {
  std::string text;
  for (size_t i = 0; i < names.size(); ++i) {
    const bool is_negative = coefficients[i] < 0;
    text += i > 0 ? (is_negative ? " - " : " + ") : (is_negative ? "-" : "");
    if (std::abs(coefficients[i]) != 1) text += fmt::format("{} ", std::abs(coefficients[i]));
    text += names[i];
  }
  return text;
}

std::string format_response(const LinearFilter& filter, const Channel& channel) {
  StringVector names;
  for (const size_t axis : filter.axes) names.push_back(channel.axes[axis]);
  std::string input = format_linear_combination(names, filter.coefficients);
  const bool has_one_unit_tap = filter.taps == DoubleVector{1};
  if (has_one_unit_tap && !filter.is_differenced) return input;
  if (input != names.front()) input = "(" + input + ")";
  if (filter.is_differenced) input = "diff " + input;
  if (has_one_unit_tap) return input;

  constexpr size_t max_expanded_tap_count = 3;
  StringVector terms;
  if (filter.taps.size() > max_expanded_tap_count) {
    for (const double tap : filter.taps) terms.push_back(fmt::format("{}", tap));
    return fmt::format("the filter [{}] of {} at dilation {}", join(terms), input, filter.dilation);
  }
  for (size_t k = 0; k < filter.taps.size(); ++k) {
    const std::ptrdiff_t offset = filter.get_tap_offset(k);
    terms.push_back(offset == 0 ? input + "(t)" : fmt::format("{}(t{:+})", input, offset));
  }
  return format_linear_combination(terms, filter.taps);
}

// Multiplies each of `weights` by `get_factor(response)`, or by 0 outside the window. The cost is
// linear in the size of `measure`, for any number of `weights`.
template <class FactorFunction>
void scale_by_response(const HalfSpace& shape, const Measure& measure, size_t first_index,
                       std::span<double> weights, const FactorFunction& get_factor) {
  const StepRange steps = find_window_steps(shape.window, measure.size());
  const DoubleVector responses = shape.filter->compute_responses(measure);
  for (size_t i = 0, step = first_index; i < weights.size(); ++i, ++step)
    weights[i] *= steps.begin <= step && step < steps.end ? get_factor(responses[step]) : 0;
}

MassKernel make_filter_bank_kernel(FilterBank bank) {
  return [bank = std::move(bank)](const PackedPoints& points, const Measure& /*next_measure*/,
                                  std::span<float> masses) {
    evaluate_filter_bank(bank, points, masses);
  };
}

}  // namespace

bool HalfSpace::operator==(const HalfSpace& other) const {
  return threshold == other.threshold && window == other.window &&
         (filter == other.filter || (filter && other.filter && *filter == *other.filter));
}

DoubleVector HalfSpace::get_parameters() const {
  DoubleVector parameters{static_cast<double>(filter->axes.size()),
                          filter->is_differenced ? 1.0 : 0.0,
                          static_cast<double>(filter->dilation)};
  parameters.reserve(leading_parameter_count + 2 * filter->axes.size() + filter->taps.size() +
                     trailing_parameter_count);
  for (const size_t axis : filter->axes) parameters.push_back(static_cast<double>(axis));
  parameters.append_range(filter->coefficients);
  parameters.append_range(filter->taps);
  for (const double value : {window.begin, window.end, threshold}) parameters.push_back(value);
  return parameters;
}

std::optional<HalfSpace> HalfSpace::from_parameters(std::span<const double> parameters,
                                                    size_t dimension) {
  constexpr double max_dilation = 1e9;
  constexpr size_t fixed_count = leading_parameter_count + trailing_parameter_count;
  if (parameters.size() <= fixed_count ||
      !std::ranges::all_of(parameters, [](double value) { return std::isfinite(value); }))
    return std::nullopt;
  const auto lists = parameters.subspan(leading_parameter_count, parameters.size() - fixed_count);
  const size_t max_axis_count = (lists.size() - 1) / 2;
  const auto trailing = parameters.last(trailing_parameter_count);
  if (!is_integer_in_range(parameters[0], 1, static_cast<double>(max_axis_count)) ||
      !is_integer_in_range(parameters[1], 0, 1) ||
      !is_integer_in_range(parameters[2], 1, max_dilation) || trailing[0] < 0 ||
      trailing[0] > trailing[1] || trailing[1] > 1)
    return std::nullopt;

  const auto axis_count = static_cast<size_t>(parameters[0]);
  LinearFilter parsed{.is_differenced = parameters[1] == 1,
                      .dilation = static_cast<size_t>(parameters[2])};
  for (const double axis : lists.first(axis_count)) {
    if (!is_integer_in_range(axis, 0, static_cast<double>(dimension) - 1)) return std::nullopt;
    parsed.axes.push_back(static_cast<size_t>(axis));
  }
  parsed.coefficients.assign_range(lists.subspan(axis_count, axis_count));
  parsed.taps.assign_range(lists.subspan(2 * axis_count));
  return HalfSpace{
      std::make_shared<LinearFilter>(std::move(parsed)), {trailing[0], trailing[1]}, trailing[2]};
}

MassKernel HalfSpace::make_mass_kernel(std::span<const ShapeColumn<HalfSpace>> batch,
                                       const CoordinateTransform& transform) {
  return make_filter_bank_kernel(make_filter_bank(batch, transform.scale, false));
}

MassKernel HalfSpace::make_excess_kernel(std::span<const ShapeColumn<HalfSpace>> batch,
                                         const CoordinateTransform& transform) {
  return make_filter_bank_kernel(make_filter_bank(batch, transform.scale, true));
}

void HalfSpace::apply_membership(const Measure& measure, size_t first_index,
                                 std::span<double> weights) const {
  scale_by_response(*this, measure, first_index, weights,
                    [this](double response) { return response >= threshold ? 1.0 : 0.0; });
}

void HalfSpace::apply_excess(const Measure& measure, size_t first_index,
                             std::span<double> weights) const {
  scale_by_response(*this, measure, first_index, weights, [this](double response) {
    return std::isfinite(response) ? std::max(response - threshold, 0.0) : 0;
  });
}

std::string HalfSpace::format(const RuleFormatter& formatter) const {
  std::string condition = append_unit(
      fmt::format("with {} >= {}", format_response(*filter, formatter.channel), threshold),
      formatter.channel.unit);
  if (window == TimeWindow{}) return condition;
  return fmt::format("{} at relative {} in [{}, {}]", condition,
                     is_amplitude_spectrum(formatter.channel) ? "frequencies" : "times",
                     window.begin, window.end);
}

void HalfSpace::describe(const RuleFormatter& formatter, RegionDescription& description) const {
  DoubleVector normal(formatter.channel.axes.size());
  for (size_t i = 0; i < filter->axes.size(); ++i)
    normal[filter->axes[i]] += filter->coefficients[i];
  description.unit = formatter.channel.unit;
  description.parameters = {{"normal", normal}, {"offset", {threshold}}};
  if (filter->taps != DoubleVector{1} || filter->is_differenced) {
    description.parameters["taps"] = filter->taps;
    description.parameters["dilation"] = {static_cast<double>(filter->dilation)};
    description.parameters["differences"] = {filter->is_differenced ? 1.0 : 0.0};
  }
  if (window != TimeWindow{}) description.parameters["window"] = {window.begin, window.end};
}

NumberGroups HalfSpace::list_number_groups() { return {std::span(&threshold, 1)}; }

void HalfSpace::convert_to_model(const RuleFormatter& /*formatter*/, double direction) {
  threshold -= direction * boundary_tolerance * std::abs(threshold);
}

void HalfSpace::perturb(Random& random) {
  // Only a response that ignores the offset of the data has a natural scale for its threshold.
  if (filter->compute_constant_gain() == 0) threshold *= std::exp(0.2 * random.normal());
  if (window == TimeWindow{}) return;
  const double step = 0.2 * (window.end - window.begin);
  for (double* bound : {&window.begin, &window.end})
    *bound = std::clamp(std::round(1000 * (*bound + step * random.normal())) / 1000, 0.0, 1.0);
  if (window.begin > window.end) std::swap(window.begin, window.end);
}

}  // namespace ballast
