#include <ballast/core/error.hpp>
#include <ballast/representations/landscape.hpp>
#include <ballast/representations/norm.hpp>

namespace ballast {
namespace {

using Breakpoint = Landscape::Breakpoint;
using Level = Landscape::Level;

constexpr size_t max_breakpoint_count = size_t{1} << 25;

// Returns the upper envelope of the tents of `bars`, which are sorted and not nested.
Level compute_upper_envelope(std::span<const Bar> bars) {
  size_t gap_count = 0;
  for (size_t i = 1; i < bars.size(); ++i) gap_count += bars[i - 1].death < bars[i].birth ? 1 : 0;
  Level level(2 * bars.size() + 1 + gap_count);
  Breakpoint* output = level.data();
  double death = bars.front().birth;
  for (const Bar& bar : bars) {
    if (bar.birth < death) {
      const Bar overlap{bar.birth, death};
      *output++ = {overlap.get_midpoint(), overlap.get_length() / 2, 1};
    } else {
      if (death < bar.birth) *output++ = {death, 0, 0};
      *output++ = {bar.birth, 0, 1};
    }
    *output++ = {bar.get_midpoint(), bar.get_length() / 2, -1};
    death = bar.death;
  }
  *output = {death, 0, 0};
  return level;
}

// One pass of Bubenik and Dlotko's algorithm. Returns the upper envelope of the sorted `bars`, and
// replaces them by the sorted bars that generate the remaining levels: each bar clipped to the
// maximum death of the earlier bars. Whether a bar reaches the envelope is unpredictable, so that
// test is branchless. `envelope_bars` is a buffer of at least `bars.size()` elements.
Level extract_top_level(std::vector<Bar>& bars, Bar* envelope_bars) {
  size_t envelope_count = 0;
  size_t remaining_count = 0;
  double max_death = -infinity;
  double previous_birth = -infinity;
  for (const Bar& bar : bars) {
    const double birth = envelope_bars[envelope_count].birth = bar.birth;
    const double death = envelope_bars[envelope_count].death = bar.death;
    envelope_count += static_cast<size_t>(death > max_death);
    const double clipped_death = death < max_death ? death : max_death;
    max_death = death > max_death ? death : max_death;
    size_t index = remaining_count;
    if (std::exchange(previous_birth, birth) == birth) {
      for (; index > 0 && is_ordered_before({birth, clipped_death}, bars[index - 1]); --index)
        bars[index] = bars[index - 1];
    }
    bars[index].birth = birth;
    bars[index].death = clipped_death;
    remaining_count += static_cast<size_t>(clipped_death > birth);
  }
  bars.resize(remaining_count);
  return compute_upper_envelope({envelope_bars, envelope_count});
}

// Calls `visit(f, g)` with the values and slopes of both levels at each breakpoint of either, in
// increasing order of x.
template <class Visitor>
void for_each_merged_breakpoint(const Level& first, const Level& second, const Visitor& visit) {
  static constexpr Breakpoint zero;
  const auto interpolate = [](const Level& level, size_t consumed_count, double x) {
    const Breakpoint& previous = consumed_count > 0 ? level[consumed_count - 1] : zero;
    return Breakpoint{x, previous.evaluate(x), previous.slope};
  };
  size_t i = 0;
  size_t j = 0;
  while (i < first.size() && j < second.size()) {
    const double first_x = first[i].x;
    const double second_x = second[j].x;
    const double x = std::min(first_x, second_x);
    i += static_cast<size_t>(first_x <= second_x);
    j += static_cast<size_t>(second_x <= first_x);
    visit(interpolate(first, i, x), interpolate(second, j, x));
  }
  for (; i < first.size(); ++i) visit(first[i], Breakpoint{first[i].x});
  for (; j < second.size(); ++j) visit(Breakpoint{second[j].x}, second[j]);
}

Level sum_levels(const Level& first, const Level& second) {
  Level sum;
  sum.reserve(first.size() + second.size());
  for_each_merged_breakpoint(first, second, [&](const Breakpoint& f, const Breakpoint& g) {
    sum.push_back({f.x, f.y + g.y, f.slope + g.slope});
  });
  return sum;
}

// Pairwise summation, so that a breakpoint takes part in log n merges rather than n.
Level sum_levels(Selection<Level> operands) {
  if (operands.size() == 1) return *operands[0];
  if (operands.size() == 2) return sum_levels(*operands[0], *operands[1]);
  return sum_levels(sum_levels(operands.first(operands.size() / 2)),
                    sum_levels(operands.subspan(operands.size() / 2)));
}

}  // namespace

Landscape::Landscape(const Barcode& barcode, std::optional<size_t> level_count) {
  const double max_level_count = level_count ? static_cast<double>(*level_count) : infinity;
  std::vector<Bar> bars = expand_multiplicities(barcode.get_finite_bars(), max_level_count);
  std::vector<Bar> envelope_bars(bars.size());
  size_t breakpoint_count = 0;
  while (!bars.empty() && static_cast<double>(levels_.size()) < max_level_count) {
    breakpoint_count += levels_.emplace_back(extract_top_level(bars, envelope_bars.data())).size();
    if (breakpoint_count <= max_breakpoint_count) continue;
    throw InputError(
        "an exact landscape has more than {} breakpoints; set 'levels', or use grid_landscape",
        max_breakpoint_count);
  }
  if (level_count) levels_.resize(*level_count);
}

const Level& Landscape::get_level_or_zero(size_t level_index) const {
  static const Level zero;
  return level_index < levels_.size() ? levels_[level_index] : zero;
}

double Landscape::evaluate(size_t level_index, double x) const {
  const Level& breakpoints = get_level_or_zero(level_index);
  const auto next = std::ranges::upper_bound(breakpoints, x, {}, &Breakpoint::x);
  return next == breakpoints.begin() || next == breakpoints.end() ? 0 : next[-1].evaluate(x);
}

Landscape operator+(const Landscape& a, const Landscape& b) {
  Landscape sum;
  for (size_t k = 0; k < std::max(a.levels_.size(), b.levels_.size()); ++k)
    sum.levels_.push_back(sum_levels(a.get_level_or_zero(k), b.get_level_or_zero(k)));
  return sum;
}

Landscape operator*(double factor, Landscape landscape) {
  for (Level& level : landscape.levels_) {
    for (Breakpoint& breakpoint : level)
      breakpoint = {breakpoint.x, factor * breakpoint.y, factor * breakpoint.slope};
  }
  return landscape;
}

Landscape Landscape::average(Selection<Landscape> operands) {
  Landscape sum;
  for (size_t k = 0;; ++k) {
    std::vector<const Level*> levels;
    for (const Landscape* operand : operands) {
      if (k < operand->levels_.size()) levels.push_back(&operand->levels_[k]);
    }
    if (levels.empty()) return divide_as_double(1, operands.size()) * std::move(sum);
    sum.levels_.push_back(sum_levels(levels));
  }
}

double Landscape::distance(const Landscape& other, double p) const {
  NormAccumulator norm(p);
  for (size_t k = 0; k < std::max(levels_.size(), other.levels_.size()); ++k) {
    // Both functions are 0 at the first breakpoint, so the initial `previous.x` has no effect.
    Breakpoint previous;
    for_each_merged_breakpoint(get_level_or_zero(k), other.get_level_or_zero(k),
                               [&](const Breakpoint& f, const Breakpoint& g) {
                                 norm.add_segment(previous.y, f.y - g.y, f.x - previous.x);
                                 previous = {f.x, f.y - g.y};
                               });
  }
  return norm.get_value();
}

double Landscape::scalar_product(const Landscape& other) const {
  double product = 0;
  for (size_t k = 0; k < std::min(levels_.size(), other.levels_.size()); ++k) {
    Breakpoint previous_f;
    Breakpoint previous_g;
    for_each_merged_breakpoint(
        levels_[k], other.levels_[k], [&](const Breakpoint& f, const Breakpoint& g) {
          product +=
              (f.x - previous_f.x) * compute_mean_product(previous_f.y, f.y, previous_g.y, g.y);
          previous_f = f;
          previous_g = g;
        });
  }
  return product;
}

DoubleVector Landscape::to_vector() const {
  DoubleVector integrals;
  for (const Level& level : levels_) {
    double& integral = integrals.emplace_back();
    for (size_t i = 1; i < level.size(); ++i)
      integral += (level[i].x - level[i - 1].x) * (level[i].y + level[i - 1].y) / 2;
  }
  return integrals;
}

Summaries Landscape::summaries() const {
  return {{"l1_norm", compute_norm(1)},
          {"l2_norm", compute_norm(2)},
          {"sup_norm", compute_norm(infinity)}};
}

}  // namespace ballast
