#include <ballast/core/string_utils.hpp>
#include <ballast/measure/covariates.hpp>
#include <ballast/measure/fcs_units.hpp>
#include <ballast/regions/exact_mass.hpp>
#include <ballast/regions/rule_formatter.hpp>
#include <ballast/regions/shape_operations.hpp>

#include <fmt/core.h>

#include <cmath>

namespace ballast {
namespace {

std::string format_point_noun(const Channel& channel) {
  if (is_covariate(channel)) return "items";
  if (channel.kind == Kind::series && channel.name.ends_with("series"))
    return channel.name + " points";
  return channel.name + (channel.name.ends_with('s') && !is_diagram(channel.kind) ? "" : " points");
}

std::string format_shape(const RuleFormatter& formatter, const Region& region) {
  if (formatter.channel.unit == indicator_covariate_unit && !is_soft(region)) {
    const auto contains = [&](double x) {
      return compute_exact_mass(region, Kind::cloud, counting_measure(1, {x})) > 0;
    };
    if (contains(0) != contains(1))
      return append_unit((contains(1) ? "with " : "without ") + formatter.channel.axes.at(0),
                         numeric_covariate_unit);
  }
  return std::visit([&](const auto& shape) { return shape.format(formatter); }, region.shape);
}

std::string format_amount(const RuleFormatter& formatter, const Region& region, double amount,
                          bool is_threshold) {
  const std::string noun = format_point_noun(formatter.channel);
  const std::string shape_text = format_shape(formatter, region);
  if (is_covariate(formatter.channel) && !is_soft(region))
    return (is_threshold || amount > 0 ? "an item " : "not an item ") + shape_text;
  const char* const comparison = is_threshold ? "over " : "";
  if (region.weighting == Weighting::persistence) {
    return fmt::format("a total persistence of {}{} in {} {}", comparison, amount, noun,
                       shape_text);
  }
  if (region.weighting == Weighting::excess) {
    return fmt::format("a {} excess of {}{} in {} {}",
                       formatter.mass_kind == MassKind::fraction ? "mean" : "total", comparison,
                       amount, noun, shape_text);
  }
  const bool is_fraction =
      region.weighting == Weighting::share || formatter.mass_kind == MassKind::fraction;
  if (is_fraction && (amount < 1 || !is_threshold)) {
    return fmt::format("{}{}% of {} {}", comparison,
                       round_to_digits(100 * amount, max_printed_digits), noun, shape_text);
  }
  if (formatter.is_count(region)) {
    const bool is_singular = std::floor(amount) == 1 && noun.ends_with("points");
    return fmt::format("{}{:.0f} {} {}", is_threshold ? "more than " : "", std::floor(amount),
                       noun.substr(0, noun.size() - (is_singular ? 1 : 0)), shape_text);
  }
  return fmt::format("a mass of {}{} in {} {}", comparison, amount, noun, shape_text);
}

}  // namespace

double round_to_digits(double value, int digits) {
  if (!std::isfinite(value)) return value;
  return parse_double(fmt::format("{:.{}e}", value, digits - 1)).value_or(value) +
         0.0;  // adding 0.0 turns -0 into 0
}

Region RuleFormatter::to_printed(Region region) const {
  convert_to_printed(region, *this);
  return region;
}

bool RuleFormatter::is_count(const Region& region) const {
  return mass_kind == MassKind::count && region.weighting == Weighting::mass && !is_soft(region);
}

std::string RuleFormatter::format_rule(const Region& printed, double threshold) const {
  return format_amount(*this, printed, threshold, true);
}

std::string RuleFormatter::format_finding(const Region& printed, double measured_mass) const {
  // Uses 6 digits where 3 would round a fraction below 1 up to 100%.
  const int digits = measured_mass < 1 && round_to_digits(measured_mass, 3) == 1 ? 6 : 3;
  return format_amount(*this, printed,
                       is_count(printed) ? measured_mass : round_to_digits(measured_mass, digits),
                       false);
}

std::string RuleFormatter::format_region(const Region& region) const {
  return describe_region(to_printed(region)).text;
}

RegionDescription RuleFormatter::describe_region(const Region& printed) const {
  RegionDescription description{
      .channel = channel.name,
      .axes = channel.axes,
      .shape = get_shape_name(printed),
      .weighting = get_weighting_names()[static_cast<size_t>(printed.weighting)],
      .text = format_point_noun(channel) + ' ' + format_shape(*this, printed)};
  std::visit([&](const auto& shape) { shape.describe(*this, description); }, printed.shape);
  return description;
}

RuleFormatter make_identity_formatter(const RegionSpace& space, size_t channel_index) {
  RuleFormatter formatter{space.channels.at(channel_index), space.transforms.at(channel_index)};
  formatter.axes.resize(formatter.channel.axes.size(), {std::identity(), formatter.channel.unit});
  return formatter;
}

std::string append_unit(const std::string& text, const std::string& unit) {
  const std::string printed_unit = to_printed_unit(unit);
  return printed_unit.empty() ? text : fmt::format("{} ({})", text, printed_unit);
}

}  // namespace ballast
