#pragma once

#include <ballast/representations/concepts.hpp>

namespace ballast {

/// A uniform grid on [`low`, `high`]: either `count` nodes including both endpoints, or `count`
/// cells.
struct Grid {
  double low = 0;
  double high = 1;
  size_t count = 2;

  [[nodiscard]] double get_node_step() const { return divide_as_double(high - low, count - 1); }
  [[nodiscard]] double get_node(size_t i) const {
    return i + 1 == count ? high : low + static_cast<double>(i) * get_node_step();
  }
  [[nodiscard]] double get_cell_width() const { return divide_as_double(high - low, count); }
  [[nodiscard]] double get_cell_centre(size_t i) const {
    return low + (static_cast<double>(i) + 0.5) * get_cell_width();
  }
  /// Throws InputError unless the interval has finite positive length and `count` >= `min_count`.
  void require_valid(size_t min_count) const;

  bool operator==(const Grid&) const = default;
};

/// Returns the grid of `count` nodes or cells whose [low, high] is the array `name` of `state`.
Grid read_grid(const DataTree& state, const std::string& name, size_t count);

/// A function represented by finitely many samples. In binary operations the shorter operand is
/// padded with zeros, and operands on different grids throw InputError.
class SampledFunction {
 public:
  /// A plain vector.
  static SampledFunction from_vector(DoubleVector values);
  /// `values` holds consecutive curves, each linear between the nodes of `grid`.
  static SampledFunction from_curves(Grid grid, DoubleVector values);
  /// `values` holds a row-major image, constant on each cell, with one row per cell of `y`.
  static SampledFunction from_pixels(Grid x, Grid y, DoubleVector values);

  [[nodiscard]] double compute_norm(double p) const { return distance({layout_, {}}, p); }

  static SampledFunction average(Selection<SampledFunction> operands);
  [[nodiscard]] double distance(const SampledFunction& other, double p) const;
  [[nodiscard]] double scalar_product(const SampledFunction& other) const;
  [[nodiscard]] const DoubleVector& to_vector() const { return values_; }
  [[nodiscard]] Summaries summaries() const;

 private:
  struct Layout {
    bool is_piecewise_linear = false;
    Grid x{0, 1, 1};
    Grid y{0, 1, 1};

    [[nodiscard]] double get_cell_area() const { return x.get_cell_width() * y.get_cell_width(); }
    bool operator==(const Layout&) const = default;
  };

  SampledFunction(Layout layout, DoubleVector values)
      : layout_(layout), values_(std::move(values)) {}
  void require_same_layout(const SampledFunction& other) const;

  Layout layout_;
  DoubleVector values_;
};

}  // namespace ballast
