#include <ballast/core/threads.hpp>
#include <ballast/measure/image_transforms.hpp>
#include <ballast/topology/image_filtrations.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace ballast {
namespace {

// Returns the sum over the axes of `compute_term(axis, index, last_index)` on the foreground, and
// the largest such sum on the background.
template <class TermFunction>
Image sum_axis_terms(const Image& mask, const TermFunction& compute_term) {
  const VolumeShape shape(mask);
  std::array<std::vector<double>, 3> terms;
  double max_sum = 0;
  for (size_t axis = 0; axis < terms.size(); ++axis) {
    const auto last_index = static_cast<double>(shape.extents[axis] - 1);
    for (size_t i = 0; i < shape.extents[axis]; ++i)
      terms[axis].push_back(compute_term(axis, static_cast<double>(i), last_index));
    max_sum += std::ranges::max(terms[axis]);
  }
  Image sums{mask.shape, std::vector<double>(shape.get_size())};
  shape.for_each_pixel([&](size_t i, const VolumeShape::Index& index) {
    const double sum = terms[0][index[0]] + terms[1][index[1]] + terms[2][index[2]];
    sums.values[i] = mask.values[i] != 0 ? sum : max_sum;
  });
  return sums;
}

// One pass of the distance transform of Felzenszwalb and Huttenlocher (2012).
class ParabolaEnvelope {
 public:
  // Replaces f(x) with the minimum over y of f(y) + (x - y)^2, where f(x) is `line[x * stride]`.
  void transform_line(double* line, size_t extent, size_t stride) {
    parabolas_.clear();
    for (size_t i = 0; i < extent; ++i) {
      Parabola next{static_cast<double>(i), line[i * stride], -infinity};
      if (next.height == infinity) continue;
      for (; !parabolas_.empty(); parabolas_.pop_back()) {
        const Parabola& last = parabolas_.back();
        next.start = ((next.height - last.height) / (next.vertex - last.vertex) + next.vertex +
                      last.vertex) /
                     2;
        if (next.start > last.start) break;
      }
      parabolas_.push_back(next);
    }
    for (size_t i = 0, k = 0; i < extent && !parabolas_.empty(); ++i) {
      const auto x = static_cast<double>(i);
      while (k + 1 < parabolas_.size() && parabolas_[k + 1].start < x) ++k;
      const double offset = x - parabolas_[k].vertex;
      line[i * stride] = parabolas_[k].height + offset * offset;
    }
  }

 private:
  struct Parabola {
    double vertex;
    double height;
    double start;  // the x from which this parabola is below the previous ones
  };

  std::vector<Parabola> parabolas_;
};

}  // namespace

Image compute_height_filtration(const Image& mask, std::array<double, 3> direction) {
  const double length = std::hypot(direction[0], direction[1], direction[2]);
  // Normalising last keeps equal heights exactly equal for an integer direction.
  Image heights = sum_axis_terms(mask, [&](size_t axis, double index, double last_index) {
    return std::abs(direction[axis]) * (direction[axis] < 0 ? last_index - index : index);
  });
  for (double& height : heights.values) height /= length;
  return heights;
}

Image compute_radial_filtration(const Image& mask, std::array<double, 3> centre) {
  Image distances = sum_axis_terms(mask, [&](size_t axis, double index, double last_index) {
    const double offset = index - centre[axis] * last_index;
    return offset * offset;
  });
  for (double& distance : distances.values) distance = std::sqrt(distance);
  return distances;
}

Image compute_density_filtration(const Image& mask, double radius) {
  const VolumeShape shape(mask);
  const auto [slice_count, row_count, column_count] = shape.extents;
  std::vector<std::uint32_t> prefix_counts(shape.get_size() + 1);
  for (size_t i = 0; i < shape.get_size(); ++i)
    prefix_counts[i + 1] = prefix_counts[i] + (mask.values[i] != 0 ? 1 : 0);
  Image density{mask.shape, std::vector<double>(shape.get_size())};
  const auto reach = static_cast<size_t>(radius);
  const auto compute_squared_offset = [](size_t a, size_t b) {
    return static_cast<double>((a - b) * (a - b));  // exact in modular arithmetic
  };
  // The ball meets each nearby row in an interval of columns.
  for (size_t line = 0; line < slice_count * row_count; ++line) {
    throw_if_stop_requested();
    const size_t slice = line / row_count;
    const size_t row = line % row_count;
    double* const sums = &density.values[line * column_count];
    for (size_t s = slice - std::min(slice, reach); s < std::min(slice_count, slice + reach + 1);
         ++s) {
      for (size_t r = row - std::min(row, reach); r < std::min(row_count, row + reach + 1); ++r) {
        const double squared_half_width =
            radius * radius - compute_squared_offset(s, slice) - compute_squared_offset(r, row);
        if (squared_half_width < 0) continue;
        const auto half_width = static_cast<size_t>(std::sqrt(squared_half_width));
        const std::uint32_t* const counts = &prefix_counts[(s * row_count + r) * column_count];
        for (size_t c = 0; c < column_count; ++c) {
          sums[c] += counts[std::min(column_count, c + half_width + 1)] -
                     counts[c - std::min(c, half_width)];
        }
      }
    }
  }
  return density;
}

Image compute_distance_transform(const Image& mask, bool to_foreground) {
  const VolumeShape shape(mask);
  Image distances = mask;
  for (double& value : distances.values) value = (value != 0) == to_foreground ? 0 : infinity;
  ParabolaEnvelope envelope;
  double squared_diagonal = 0;
  for (size_t axis = 0; axis < shape.extents.size(); ++axis) {
    const size_t extent = shape.extents[axis];
    const size_t stride = shape.strides[axis];
    if (extent == 1) continue;
    throw_if_stop_requested();
    squared_diagonal += static_cast<double>(extent * extent);
    for (size_t block = 0; block < shape.get_size(); block += extent * stride) {
      for (size_t offset = 0; offset < stride; ++offset)
        envelope.transform_line(&distances.values[block + offset], extent, stride);
    }
  }
  for (double& value : distances.values) value = std::sqrt(std::min(value, squared_diagonal));
  return distances;
}

Image compute_signed_distance_transform(const Image& mask) {
  Image distances = compute_distance_transform(mask, true);
  const Image depths = compute_distance_transform(mask, false);
  for (size_t i = 0; i < depths.values.size(); ++i) distances.values[i] -= depths.values[i];
  return distances;
}

}  // namespace ballast
