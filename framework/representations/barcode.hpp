#pragma once

#include <ballast/measure/diagram_transforms.hpp>
#include <ballast/representations/concepts.hpp>

#include <functional>

namespace ballast {

struct Bar {
  double birth = 0;
  double death = 0;
  double weight = 1;  ///< The multiplicity of the bar.

  [[nodiscard]] double get_length() const { return death - birth; }
  [[nodiscard]] double get_midpoint() const { return (birth + death) / 2; }
  auto operator<=>(const Bar&) const = default;
};

/// The sort order of a barcode: by increasing birth, then by decreasing death.
inline bool is_ordered_before(const Bar& a, const Bar& b) {
  return a.birth < b.birth || (a.birth == b.birth && a.death > b.death);
}

/// Maps a bar to a factor that multiplies its multiplicity.
using WeightFunction = std::function<double(const Bar&)>;

/// Returns the weight function (length / `unit`)^`power`.
WeightFunction make_length_weight(double power, double unit = 1);

/// A persistence diagram in canonical form: sorted, with equal bars merged and bars of zero length
/// or weight removed. All representations are built from it, so none depends on the order of the
/// points.
class Barcode {
 public:
  Barcode() = default;
  /// Swaps the coordinates of a point of `diagram` whose death is less than its birth.
  explicit Barcode(const Measure& diagram, Ordinate ordinate = Ordinate::death);

  /// Most representations use only the finite bars.
  [[nodiscard]] const std::vector<Bar>& get_finite_bars() const { return finite_bars_; }
  [[nodiscard]] const std::vector<Bar>& get_infinite_bars() const { return infinite_bars_; }

  /// The `p`-Wasserstein distance with the sup norm as ground metric; the bottleneck distance if
  /// `p` is infinite.
  [[nodiscard]] double distance(const Barcode& other, double p) const;
  /// The lengths of the finite bars, longest first.
  [[nodiscard]] DoubleVector to_vector() const;
  [[nodiscard]] Summaries summaries() const;

  /// Returns the `count` largest finite lengths in decreasing order, padded with zeros.
  [[nodiscard]] DoubleVector compute_top_lengths(size_t count) const;
  /// Persistent entropy: the Shannon entropy, in nats, of the normalised lengths of the finite
  /// bars.
  [[nodiscard]] double compute_entropy() const;

  auto operator<=>(const Barcode&) const = default;

 private:
  std::vector<Bar> finite_bars_;
  std::vector<Bar> infinite_bars_;
};

/// Repeats each bar min(weight, `max_copies`) times, with weight 1. Throws InputError for a
/// non-integer weight, or for more than 2^24 bars.
std::vector<Bar> expand_multiplicities(std::span<const Bar> bars, double max_copies = infinity);

// In both distances an infinite bar can only be matched to another infinite bar, so the distance is
// infinite if their counts differ.

double compute_bottleneck_distance(const Barcode& a, const Barcode& b);

struct WassersteinOptions {
  /// The order; infinity gives the bottleneck distance in the sup norm.
  double p = 1;
  double internal_p = infinity;  ///< The exponent of the ground metric in the plane.
                                 /// The result is the cost of a matching, so it is an upper bound.
  double relative_error = 1e-6;
};

double compute_wasserstein_distance(const Barcode& a, const Barcode& b,
                                    const WassersteinOptions& options);

}  // namespace ballast
