#pragma once

#include <ballast/representations/barcode.hpp>

namespace ballast {

/// A diagram preprocessed for the sliced Wasserstein distance of Carriere, Cuturi and Oudot. Each
/// diagram is augmented with the other's diagonal projection; the distance is the mean transport
/// cost between the two, over lines at the angles -pi/2 + k pi / `direction_count`.
///
/// On one line that cost is the L1 distance between two step functions, each the cumulative mass of
/// a diagram minus that of its diagonal projection. The steps are sorted once, so each distance
/// costs one merge per line.
class SlicedWassersteinProjection {
 public:
  /// If `resolution` > 0, each step function is replaced by its means over cells of that width,
  /// which bounds its size. Distances then decrease by at most `resolution` times the total mass of
  /// the two diagrams.
  SlicedWassersteinProjection(const Barcode& barcode, size_t direction_count,
                              double resolution = 0);

  /// `p` is ignored.
  [[nodiscard]] double distance(const SlicedWassersteinProjection& other, double p) const;

 private:
  struct Step {
    double end = 0;
    double height = 0;  // The value to the left of `end`.
  };

  template <size_t LineCount>
  [[nodiscard]] double sum_over_lines(const SlicedWassersteinProjection& other,
                                      size_t first_line) const;

  size_t direction_count_;
  double resolution_;
  size_t stride_ = 0;  // Steps per line; the last one ends at infinity.
  std::vector<Step> steps_;
};

}  // namespace ballast
