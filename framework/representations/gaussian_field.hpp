#pragma once

#include <ballast/representations/barcode.hpp>

#include <array>

namespace ballast {

/// The kernel mean embedding of a signed measure in the plane, for k(p, q) = exp(-|p - q|^2 / (2
/// bandwidth^2)). The scalar product of two fields is the sum of v w k(p, q) over all pairs of
/// points p, q with weights v, w.
///
/// k(p, q) is the integral of the product of two narrower Gaussians, centred at p and q. A field
/// stores the sum of these on a lattice of step bandwidth / 2, where the trapezoid rule has error 4
/// exp(-2 pi^2). The cost of a scalar product is therefore proportional to the area that the points
/// cover, not to their count, and its error is at most `error_bound` times the product of the total
/// absolute weights.
class GaussianField {
 public:
  static constexpr double error_bound = 2e-8;

  /// The persistence weighted Gaussian kernel of Kusano, Fukumizu and Hiraoka.
  static GaussianField make_weighted(const Barcode& barcode, double bandwidth,
                                     const WeightFunction& weight_function);
  /// The scale-space kernel of Reininghaus et al., without its normalising constant: the sum of
  /// k(p, q) - k(p, q'), where q' is q reflected in the diagonal.
  static GaussianField make_scale_space(const Barcode& barcode, double bandwidth);

  static GaussianField average(Selection<GaussianField> operands);
  /// The distance induced by the scalar product; `p` is ignored.
  [[nodiscard]] double distance(const GaussianField& other, double p) const;
  [[nodiscard]] double scalar_product(const GaussianField& other) const;
  [[nodiscard]] Summaries summaries() const;

 private:
  friend class FisherDensity;

  static constexpr size_t tile_size = 8;
  using Tile = std::array<double, tile_size * tile_size>;
  using TileKey = std::int64_t;  // The tile's row and column, packed in that order.
  struct Stencil;

  /// Each of `points` may be any point of the plane, with a weight of either sign.
  GaussianField(std::span<const Bar> points, double bandwidth);

  /// Calls `visit(key, tiles)` for each key present in any of `fields`. A field without that key
  /// contributes a zero tile.
  template <size_t FieldCount, class Visitor>
  static void for_each_aligned_tile(const std::array<const GaussianField*, FieldCount>& fields,
                                    const Visitor& visit);
  void require_same_bandwidth(const GaussianField& other) const;
  void add(const GaussianField& other, double factor);
  /// Returns the scalar product with the unit point mass that `stencil` represents.
  [[nodiscard]] double evaluate(const Stencil& stencil) const;

  double bandwidth_;
  std::vector<TileKey> keys_;  // Sorted in increasing order.
  std::vector<Tile> tiles_;
};

/// Le and Yamada's persistence Fisher distance. Each diagram is augmented with the other's diagonal
/// projection, smoothed by a Gaussian and normalised to a probability density; the distance is the
/// angle between the square roots of the two densities.
class FisherDensity {
 public:
  /// The domain on which the densities are evaluated.
  enum class Support {
    points,  ///< The points of both diagrams and their projections, as in the paper.
    plane,   ///< A lattice over the plane; the cost is independent of the point count.
  };

  FisherDensity(const Barcode& barcode, double bandwidth, Support support);

  [[nodiscard]] double distance(const FisherDensity& other, double p) const;

 private:
  [[nodiscard]] double compute_squared_chord_on_plane(const FisherDensity& other) const;
  [[nodiscard]] double compute_squared_chord_on_points(const FisherDensity& other) const;

  Support support_;
  std::vector<Bar> points_;  // The bars, then their projections; only for Support::points.
  double mass_ = 0;
  GaussianField bar_field_;
  GaussianField projection_field_;
};

}  // namespace ballast
