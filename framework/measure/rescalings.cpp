#include <ballast/measure/rescalings.hpp>
#include <ballast/measure/sorting.hpp>
#include <ballast/measure/transforms.hpp>

#include <algorithm>
#include <cmath>

namespace ballast {
namespace {

template <class Function>
std::optional<InvalidCoordinate> rescale_axes(Measure& measure, std::span<const size_t> axes,
                                              Function function) {
  for (size_t i = 0; i < measure.size(); ++i) {
    const std::span point = measure.get_point(i);
    for (const size_t axis : axes) {
      const double value = point[axis];
      point[axis] = function(value);
      if (!std::isfinite(point[axis])) return InvalidCoordinate{axis, value};
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<InvalidCoordinate> apply_arcsinh(Measure& measure, std::span<const size_t> axes,
                                               double cofactor) {
  return rescale_axes(measure, axes, [cofactor](double x) { return std::asinh(x / cofactor); });
}

std::optional<InvalidCoordinate> apply_log(Measure& measure, std::span<const size_t> axes,
                                           double offset) {
  return rescale_axes(measure, axes, [offset](double x) { return std::log(x + offset); });
}

std::optional<InvalidCoordinate> apply_logicle(Measure& measure, std::span<const size_t> axes,
                                               const Logicle& logicle) {
  return rescale_axes(measure, axes, [&logicle](double x) { return logicle.apply(x); });
}

void apply_rank_transform(Measure& measure, std::span<const size_t> axes) {
  // Equal weights become exactly 1, so that equal ranks are equal in items of any size.
  const double max_weight = measure.size() == 0 ? 0 : std::ranges::max(measure.weights);
  if (max_weight == 0) return;
  double total = 0;
  for (const double weight : measure.weights) total += weight / max_weight;
  for (const size_t axis : axes) {
    const std::vector<double> values = extract_column(measure, axis);
    const std::vector<Index> order = argsort(values);
    double mass_below = 0;
    for (size_t begin = 0, end = 0; begin < order.size(); begin = end) {
      double tied_mass = 0;
      for (; end < order.size() && values[order[end]] == values[order[begin]]; ++end)
        tied_mass += measure.weights[order[end]] / max_weight;
      for (size_t i = begin; i < end; ++i)
        measure.get_point(order[i])[axis] = (mass_below + tied_mass / 2) / total;
      mass_below += tied_mass;
    }
  }
}

void negate_values(std::span<double> values) {
  for (double& value : values) value = 0 - value;
}

}  // namespace ballast
