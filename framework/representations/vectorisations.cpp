#include <ballast/measure/transforms.hpp>
#include <ballast/representations/norm.hpp>
#include <ballast/representations/vectorisations.hpp>

#include <queue>

namespace ballast {
namespace {

/// The `count` largest values inserted so far, initialised to copies of `initial_value`.
class TopValues {
 public:
  TopValues(size_t count, double initial_value)
      : heap_(std::greater<>(), DoubleVector(count, initial_value)) {}

  [[nodiscard]] bool can_insert(double value) const {
    return !heap_.empty() && value > heap_.top();
  }
  /// Returns true if `value` replaced the smallest stored value.
  bool try_insert(double value) {
    if (!can_insert(value)) return false;
    heap_.pop();
    heap_.push(value);
    return true;
  }
  DoubleVector to_descending_vector() && {
    DoubleVector values(heap_.size());
    for (; !heap_.empty(); heap_.pop()) values[heap_.size() - 1] = heap_.top();
    return values;
  }

 private:
  std::priority_queue<double, DoubleVector, std::greater<>> heap_;
};

DoubleVector compute_nodes(const Grid& grid) {
  grid.require_valid(2);
  DoubleVector nodes(grid.count);
  for (size_t i = 0; i < grid.count; ++i) nodes[i] = grid.get_node(i);
  return nodes;
}

// Calls `visit(bar, node_index, tent_height)` for each node with birth <= node < death. `bars` must
// be sorted by birth.
template <class Visitor>
void for_each_covered_node(std::span<const Bar> bars, const DoubleVector& nodes,
                           const Visitor& visit) {
  size_t first_node = 0;
  for (const Bar& bar : bars) {
    while (first_node < nodes.size() && nodes[first_node] < bar.birth) ++first_node;
    for (size_t i = first_node; i < nodes.size() && nodes[i] < bar.death; ++i)
      visit(bar, i, std::min(nodes[i] - bar.birth, bar.death - nodes[i]));
  }
}

void add_betti_numbers(const Barcode& barcode, const DoubleVector& nodes, double sign,
                       DoubleVector& curve) {
  for (const auto* bars : {&barcode.get_finite_bars(), &barcode.get_infinite_bars()}) {
    for_each_covered_node(*bars, nodes, [&](const Bar& bar, size_t i, double /*height*/) {
      curve[i] += sign * bar.weight;
    });
  }
}

double compute_euclidean_distance(std::span<const double> a, std::span<const double> b) {
  return std::sqrt(compute_squared_distance(a, b));
}

}  // namespace

SampledFunction compute_grid_landscape(const Barcode& barcode, Grid grid, size_t level_count) {
  // A bar nested in `level_count` earlier bars affects none of those levels. This filter removes
  // most bars.
  std::vector<Bar> bars =
      expand_multiplicities(barcode.get_finite_bars(), static_cast<double>(level_count));
  TopValues deaths(level_count, -infinity);
  size_t kept_count = 0;
  for (const Bar& bar : bars) {
    if (deaths.try_insert(bar.death)) bars[kept_count++] = bar;
  }
  bars.resize(kept_count);

  DoubleVector values(level_count * grid.count);
  for_each_covered_node(bars, compute_nodes(grid),
                        [&](const Bar& /*bar*/, size_t node_index, double height) {
                          for (size_t i = node_index; i < values.size(); i += grid.count) {
                            const double current = values[i];
                            values[i] = std::max(current, height);
                            height = std::min(current, height);
                          }
                        });
  return SampledFunction::from_curves(grid, std::move(values));
}

double compute_grid_landscape_error(Grid grid, size_t level_count, double p) {
  NormAccumulator norm(p);
  norm.add_segment(0, grid.get_node_step() / 2,
                   static_cast<double>(level_count) * (grid.high - grid.low));
  return norm.get_value();
}

SampledFunction compute_silhouette(const Barcode& barcode, Grid grid, double power) {
  std::vector<Bar> bars = barcode.get_finite_bars();
  // Lengths are normalised by the maximum, so that high powers neither overflow nor all underflow.
  const WeightFunction scaling = make_length_weight(
      power, bars.empty() ? 1 : std::ranges::max(bars, {}, &Bar::get_length).get_length());
  double total = 0;
  for (Bar& bar : bars) total += bar.weight *= scaling(bar);
  DoubleVector curve(grid.count);
  for_each_covered_node(bars, compute_nodes(grid), [&](const Bar& bar, size_t i, double height) {
    curve[i] += bar.weight / total * height;
  });
  return SampledFunction::from_curves(grid, std::move(curve));
}

SampledFunction compute_betti_curve(const Barcode& barcode, Grid grid) {
  return compute_euler_curve({{0, barcode}}, grid);
}

SampledFunction compute_euler_curve(const std::multimap<size_t, Barcode>& barcodes_by_dimension,
                                    Grid grid) {
  const DoubleVector nodes = compute_nodes(grid);
  DoubleVector curve(grid.count);
  for (const auto& [dimension, barcode] : barcodes_by_dimension)
    add_betti_numbers(barcode, nodes, dimension % 2 == 0 ? 1 : -1, curve);
  return SampledFunction::from_curves(grid, std::move(curve));
}

SampledFunction compute_length_histogram(const Barcode& barcode, Grid bins) {
  bins.require_valid(1);
  DoubleVector weights(bins.count);
  for (const Bar& bar : barcode.get_finite_bars()) {
    const double bin = std::clamp((bar.get_length() - bins.low) / bins.get_cell_width(), 0.0,
                                  static_cast<double>(bins.count - 1));
    weights[static_cast<size_t>(bin)] += bar.weight;
  }
  return SampledFunction::from_vector(std::move(weights));
}

SampledFunction compute_persistence_vector(const Barcode& barcode, size_t length) {
  std::vector<Bar> bars =
      expand_multiplicities(barcode.get_finite_bars(), static_cast<double>(length));
  // Only the longest few bars are examined, so a heap is cheaper than a full sort.
  std::ranges::make_heap(bars, {}, &Bar::get_length);
  TopValues entries(length, 0);
  // The value of a pair is at most half the length of its shorter bar, so the search stops at the
  // first bar that is too short.
  for (auto end = bars.end(); end != bars.begin() && entries.can_insert(bars[0].get_length() / 2);
       --end) {
    std::ranges::pop_heap(bars.begin(), end, {}, &Bar::get_length);
    const Bar& bar = end[-1];
    for (const Bar& longer : std::span(end, bars.end())) {
      const double distance =
          std::max(std::abs(longer.birth - bar.birth), std::abs(longer.death - bar.death));
      entries.try_insert(std::min(distance, bar.get_length() / 2));
    }
  }
  return SampledFunction::from_vector(std::move(entries).to_descending_vector());
}

SampledFunction compute_atol(const Measure& measure, const Measure& centres, double default_scale) {
  DoubleVector contrasts(centres.size());
  for (size_t c = 0; c < centres.size(); ++c) {
    double scale = infinity;
    for (size_t other = 0; other < centres.size(); ++other) {
      const double distance =
          compute_euclidean_distance(centres.get_point(c), centres.get_point(other));
      if (distance > 0) scale = std::min(scale, distance / 2);
    }
    if (scale == infinity) scale = default_scale;
    // Fixed-point summation makes the result independent of the order of the points.
    constexpr double fixed_point_unit = 0x1p-60;
    __int128_t sum = 0;
    for (size_t i = 0; i < measure.size(); ++i) {
      const double contrast =
          std::exp(-compute_euclidean_distance(measure.get_point(i), centres.get_point(c)) / scale);
      const double term = measure.weights[i] * contrast / fixed_point_unit;
      sum += term < 0x1p62 ? static_cast<std::int64_t>(term) : static_cast<__int128_t>(term);
    }
    contrasts[c] = static_cast<double>(sum) * fixed_point_unit;
  }
  return SampledFunction::from_vector(std::move(contrasts));
}

}  // namespace ballast
