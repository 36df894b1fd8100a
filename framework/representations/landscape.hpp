#pragma once

#include <ballast/representations/barcode.hpp>

#include <optional>

namespace ballast {

/// Bubenik's persistence landscape, represented exactly. A finite bar (b, d) defines the tent
/// function max(0, min(x - b, d - x)), and level k (zero-based) is the pointwise (k + 1)-th largest
/// tent. Linear combinations of landscapes have this type too.
class Landscape {
 public:
  struct Breakpoint {
    double x = 0;
    double y = 0;
    double slope = 0;  ///< The slope to the right of `x`.

    [[nodiscard]] double evaluate(double position) const { return y + slope * (position - x); }
  };
  /// A piecewise linear function, which is 0 outside the range of its breakpoints.
  using Level = std::vector<Breakpoint>;

  Landscape() = default;
  /// Computes all levels, or exactly the first `level_count`. All levels can require quadratic
  /// memory, so more than 2^25 breakpoints throw InputError.
  explicit Landscape(const Barcode& barcode, std::optional<size_t> level_count = {});

  [[nodiscard]] const std::vector<Level>& get_levels() const { return levels_; }
  [[nodiscard]] double evaluate(size_t level_index, double x) const;
  [[nodiscard]] double compute_norm(double p) const { return distance({}, p); }

  friend Landscape operator+(const Landscape& a, const Landscape& b);
  friend Landscape operator*(double factor, Landscape landscape);
  friend Landscape operator-(const Landscape& a, const Landscape& b) { return a + -1 * b; }

  static Landscape average(Selection<Landscape> operands);
  [[nodiscard]] double distance(const Landscape& other, double p) const;
  [[nodiscard]] double scalar_product(const Landscape& other) const;
  /// The integral of each level.
  [[nodiscard]] DoubleVector to_vector() const;
  [[nodiscard]] Summaries summaries() const;

 private:
  [[nodiscard]] const Level& get_level_or_zero(size_t level_index) const;

  std::vector<Level> levels_;
};

}  // namespace ballast
