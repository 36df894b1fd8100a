#include <ballast/core/error.hpp>
#include <ballast/measure/sorting.hpp>
#include <ballast/representations/sliced_wasserstein.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace ballast {
namespace {

/// Signed masses on a line, in increasing order of position.
struct LineMeasure {
  DoubleVector positions;
  DoubleVector masses;
};

LineMeasure project_to_line(const Barcode& barcode, double angle) {
  const double cosine = std::cos(angle);
  const double sine = std::sin(angle);
  LineMeasure line;
  for (const Bar& bar : barcode.get_finite_bars()) {
    line.positions.push_back(bar.birth * cosine + bar.death * sine);
    line.positions.push_back(bar.get_midpoint() * (cosine + sine));
    line.masses.push_back(bar.weight);
    line.masses.push_back(-bar.weight);
  }
  const auto order = argsort(line.positions);
  return {apply_permutation(line.positions, order), apply_permutation(line.masses, order)};
}

// Linear binning: splits each mass between the two adjacent multiples of `resolution`.
LineMeasure coarsen(const LineMeasure& fine, double resolution) {
  LineMeasure line;
  for (size_t i = 0; i < fine.masses.size(); ++i) {
    const double position = fine.positions[i] / resolution;
    const double cell = std::floor(position);
    for (const double end : {cell * resolution, (cell + 1) * resolution}) {
      if (!line.positions.empty() && end <= line.positions.back()) continue;
      line.positions.push_back(end);
      line.masses.push_back(0);
    }
    if (line.masses.size() < 2 || !(std::abs(cell) < 0x1p50))
      throw InputError("resolution {} is too small for the magnitude of the diagram's coordinates",
                       resolution);
    line.masses.end()[-2] += fine.masses[i] * (cell + 1 - position);
    line.masses.end()[-1] += fine.masses[i] * (position - cell);
  }
  return line;
}

}  // namespace

SlicedWassersteinProjection::SlicedWassersteinProjection(const Barcode& barcode,
                                                         size_t direction_count, double resolution)
    : direction_count_(direction_count), resolution_(resolution) {
  std::vector<LineMeasure> lines;
  for (size_t k = 0; k < direction_count; ++k) {
    LineMeasure& line = lines.emplace_back(
        project_to_line(barcode, std::numbers::pi * (divide_as_double(k, direction_count) - 0.5)));
    if (resolution > 0) line = coarsen(line, resolution);
    // The merge requires that only the last step of each line ends at infinity.
    if (!std::ranges::all_of(line.positions, [](double x) { return std::isfinite(x); }))
      throw InputError("the diagram's coordinates are too large to project; rescale them");
    stride_ = std::max(stride_, line.masses.size() + 1);
  }
  steps_.reserve(direction_count * stride_);
  for (const LineMeasure& line : lines) {
    // Leading steps of height 0 pad every line to the same length.
    steps_.insert(steps_.end(), stride_ - 1 - line.masses.size(),
                  {line.positions.empty() ? 0 : line.positions.front(), 0});
    double height = 0;
    for (size_t i = 0; i < line.masses.size(); ++i) {
      steps_.push_back({line.positions[i], height});
      height += line.masses[i];
    }
    steps_.push_back({infinity, 0});
  }
}

// A merge is a serial dependency chain, so `LineCount` merges are interleaved.
template <size_t LineCount>
double SlicedWassersteinProjection::sum_over_lines(const SlicedWassersteinProjection& other,
                                                   size_t first_line) const {
  std::array<const Step*, LineCount> a_steps{};
  std::array<const Step*, LineCount> b_steps{};
  std::array<double, LineCount> previous_ends{};
  std::array<double, LineCount> sums{};
  for (size_t k = 0; k < LineCount; ++k) {
    a_steps[k] = &steps_[(first_line + k) * stride_];
    b_steps[k] = &other.steps_[(first_line + k) * other.stride_];
  }
  for (size_t remaining = stride_ + other.stride_ - 2; remaining > 0; --remaining) {
#pragma GCC unroll 8
    for (size_t k = 0; k < LineCount; ++k) {
      const Step a = *a_steps[k];
      const Step b = *b_steps[k];
      const double end = std::min(a.end, b.end);
      sums[k] += std::abs(a.height - b.height) * (end - previous_ends[k]);
      previous_ends[k] = end;
      const auto is_a_next = static_cast<size_t>(a.end <= b.end);
      a_steps[k] += is_a_next;
      b_steps[k] += 1 - is_a_next;
    }
  }
  double sum = 0;
  for (const double term : sums) sum += term;
  return sum;
}

double SlicedWassersteinProjection::distance(const SlicedWassersteinProjection& other,
                                             double /*p*/) const {
  if (direction_count_ != other.direction_count_ || resolution_ != other.resolution_)
    throw InputError(
        "two sliced Wasserstein projections differ in directions or resolution; build both with "
        "the same options");
  constexpr size_t interleaved_line_count = 5;
  double sum = 0;
  size_t line_index = 0;
  for (; line_index + interleaved_line_count <= direction_count_;
       line_index += interleaved_line_count)
    sum += sum_over_lines<interleaved_line_count>(other, line_index);
  for (; line_index < direction_count_; ++line_index) sum += sum_over_lines<1>(other, line_index);
  return divide_as_double(sum, direction_count_);
}

}  // namespace ballast
