#include <ballast/core/error.hpp>
#include <ballast/measure/diagram_transforms.hpp>
#include <ballast/measure/sorting.hpp>
#include <ballast/measure/transforms.hpp>

#include <algorithm>
#include <cmath>

namespace ballast {
namespace {

std::vector<double> compute_persistences(const Measure& diagram, Ordinate ordinate) {
  std::vector<double> lengths = extract_column(diagram, 1);
  if (ordinate == Ordinate::death) {
    for (size_t i = 0; i < diagram.size(); ++i) lengths[i] -= diagram.get_point(i)[0];
  }
  // An imported diagram may list the larger value first.
  for (double& length : lengths) length = std::abs(length);
  return lengths;
}

}  // namespace

void rotate_diagram(Measure& diagram) {
  for (size_t i = 0; i < diagram.size(); ++i) diagram.get_point(i)[1] -= diagram.get_point(i)[0];
}

void weight_by_persistence(Measure& diagram, Ordinate ordinate, double power) {
  const std::vector<double> lengths = compute_persistences(diagram, ordinate);
  double max_length = 0;
  for (const double length : lengths) {
    if (std::isfinite(length)) max_length = std::max(max_length, length);
  }
  if (max_length == 0) max_length = 1;
  for (size_t i = 0; i < diagram.size(); ++i) {
    const double length = std::min(lengths[i], max_length);
    diagram.weights[i] *= power == 1 ? length : std::pow(length, power);
    if (!std::isfinite(diagram.weights[i])) {
      throw InputError("persistence {} raised to the power {} overflows; reduce 'power'", length,
                       power);
    }
  }
}

void keep_longest_bars(Measure& diagram, Ordinate ordinate, double max_total_weight) {
  merge_duplicate_points(diagram);
  std::vector<double> keys = compute_persistences(diagram, ordinate);
  for (double& key : keys) key = -key;
  Measure kept{2};
  for (const Index i : argsort(keys)) {
    if (max_total_weight <= 0) break;
    kept.add(diagram.get_point(i), std::min(diagram.weights[i], max_total_weight));
    max_total_weight -= diagram.weights[i];
  }
  merge_duplicate_points(kept);
  diagram = std::move(kept);
}

double find_max_finite_value(const Measure& diagram, Ordinate ordinate) {
  double max_value = -infinity;
  for (size_t i = 0; i < diagram.size(); ++i) {
    const double birth = diagram.get_point(i)[0];
    const double death = diagram.get_point(i)[1] + (ordinate == Ordinate::death ? 0 : birth);
    max_value = std::max({max_value, birth, std::isfinite(death) ? death : birth});
  }
  return max_value;
}

void cap_infinite_bars(Measure& diagram, Ordinate ordinate, double death) {
  Measure capped{2};
  for (size_t i = 0; i < diagram.size(); ++i) {
    const double birth = diagram.get_point(i)[0];
    if (std::isfinite(diagram.get_point(i)[1])) {
      capped.add(diagram.get_point(i), diagram.weights[i]);
    } else if (birth < death) {
      capped.add({birth, ordinate == Ordinate::death ? death : death - birth}, diagram.weights[i]);
    }
  }
  // A capped bar may now equal a finite one.
  if (death > -infinity) merge_duplicate_points(capped);
  diagram = std::move(capped);
}

}  // namespace ballast
