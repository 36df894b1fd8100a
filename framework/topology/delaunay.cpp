#include <ballast/measure/transforms.hpp>
#include <ballast/topology/delaunay.hpp>

#include <CGAL/Delaunay_triangulation_2.h>
#include <CGAL/Delaunay_triangulation_3.h>
#include <CGAL/Exact_predicates_inexact_constructions_kernel.h>
#include <CGAL/Triangulation_cell_base_with_info_3.h>
#include <CGAL/Triangulation_face_base_with_info_2.h>
#include <CGAL/Triangulation_vertex_base_with_info_2.h>
#include <CGAL/Triangulation_vertex_base_with_info_3.h>

#include <bit>

namespace ballast {
namespace {

using Kernel = CGAL::Epick;
using Point = Kernel::Point_2;

// CGAL's static filters bound the error using maxima, whose branches cost more than the
// determinant. These predicates use Shewchuk's branchless bounds, and fall back to CGAL when the
// sign is uncertain.
template <class ExactPredicate>
CGAL::Sign compute_filtered_sign(double determinant, double permanent,
                                 const ExactPredicate& exact_predicate) {
  constexpr double relative_error = 12 * 0x1p-53;
  constexpr double underflow_bound = 0x1p-900;
  if (std::abs(determinant) <= relative_error * permanent + underflow_bound) [[unlikely]]
    return exact_predicate();
  return determinant > 0 ? CGAL::POSITIVE : CGAL::NEGATIVE;
}

struct OrientationPredicate {
  CGAL::Orientation operator()(const Point& a, const Point& b, const Point& c) const {
    const double positive_term = (a.x() - c.x()) * (b.y() - c.y());
    const double negative_term = (a.y() - c.y()) * (b.x() - c.x());
    return compute_filtered_sign(positive_term - negative_term,
                                 std::abs(positive_term) + std::abs(negative_term),
                                 [&] { return CGAL::orientation(a, b, c); });
  }
};

struct InCirclePredicate {
  CGAL::Oriented_side operator()(const Point& a, const Point& b, const Point& c,
                                 const Point& query) const {
    const std::array x{a.x() - query.x(), b.x() - query.x(), c.x() - query.x()};
    const std::array y{a.y() - query.y(), b.y() - query.y(), c.y() - query.y()};
    double determinant = 0;
    double permanent = 0;
    for (size_t i = 0; i < 3; ++i) {
      const double lift = x[i] * x[i] + y[i] * y[i];
      const double positive_term = x[(i + 1) % 3] * y[(i + 2) % 3];
      const double negative_term = x[(i + 2) % 3] * y[(i + 1) % 3];
      determinant += lift * (positive_term - negative_term);
      permanent += lift * (std::abs(positive_term) + std::abs(negative_term));
    }
    return compute_filtered_sign(determinant, permanent,
                                 [&] { return CGAL::side_of_oriented_circle(a, b, c, query); });
  }
};

struct FilteredTraits2d : Kernel {
  using Orientation_2 = OrientationPredicate;
  using Side_of_oriented_circle_2 = InCirclePredicate;
  [[nodiscard]] static OrientationPredicate orientation_2_object() { return {}; }
  [[nodiscard]] static InCirclePredicate side_of_oriented_circle_2_object() { return {}; }
};

using Triangulation2d = CGAL::Delaunay_triangulation_2<
    FilteredTraits2d, CGAL::Triangulation_data_structure_2<
                          CGAL::Triangulation_vertex_base_with_info_2<Index, FilteredTraits2d>,
                          CGAL::Triangulation_face_base_with_info_2<Index, FilteredTraits2d>>>;
using Triangulation3d = CGAL::Delaunay_triangulation_3<
    Kernel,
    CGAL::Triangulation_data_structure_3<CGAL::Triangulation_vertex_base_with_info_3<Index, Kernel>,
                                         CGAL::Triangulation_cell_base_with_info_3<Index, Kernel>>>;

// Moves bit i to position 2i.
std::uint64_t spread_bits(std::uint64_t bits) {
  bits = (bits | bits << 16) & 0x0000ffff0000ffff;
  bits = (bits | bits << 8) & 0x00ff00ff00ff00ff;
  bits = (bits | bits << 4) & 0x0f0f0f0f0f0f0f0f;
  bits = (bits | bits << 2) & 0x3333333333333333;
  return (bits | bits << 1) & 0x5555555555555555;
}

// Biased randomised insertion order. Random rounds, each eight times as large as the previous,
// limit the number of flips; Morton order within a round keeps point location short. One radix sort
// takes a tenth of the time of CGAL's spatial sort.
std::vector<Index> compute_insertion_order(const Measure& cloud) {
  constexpr double cells_per_axis = 0x1p24;
  const BoundingBox bounding_box = compute_bounding_box(cloud);
  const double max_extent =
      std::max({bounding_box.high[0] - bounding_box.low[0],
                bounding_box.high[1] - bounding_box.low[1], std::numeric_limits<double>::min()});
  Random random{Seed(0)};
  std::vector<double> keys(cloud.size());
  for (size_t i = 0; i < cloud.size(); ++i) {
    const auto encode_axis = [&](size_t axis) {
      const double relative_position =
          (cloud.get_point(i)[axis] - bounding_box.low[axis]) / max_extent;
      return spread_bits(static_cast<std::uint32_t>(relative_position * (cells_per_axis - 1)));
    };
    const int round = 21 - std::countr_zero(random.next_uint64()) / 3;
    keys[i] = round * cells_per_axis * cells_per_axis +
              static_cast<double>(encode_axis(0) | encode_axis(1) << 1);
  }
  return argsort(keys);
}

template <size_t VertexCount, class Triangulation, class Container>
std::vector<DelaunayCell<VertexCount>> extract_finite_cells(const Triangulation& triangulation,
                                                            Container& all_cells) {
  Index count = 0;
  for (auto& cell : all_cells)
    cell.info() = cell.has_vertex(triangulation.infinite_vertex()) ? invalid_index : count++;
  std::vector<DelaunayCell<VertexCount>> cells(count);
  for (const auto& cell : all_cells) {
    if (cell.info() == invalid_index) continue;
    for (int i = 0; i < int{VertexCount}; ++i) {
      cells[cell.info()].vertices[i] = cell.vertex(i)->info();
      cells[cell.info()].neighbours[i] = std::min(cell.neighbor(i)->info(), count);
    }
  }
  return cells;
}

}  // namespace

Triangles compute_delaunay_2d(const Measure& cloud) {
  const auto get_point = [&](Index i) {
    return Point(cloud.get_point(i)[0], cloud.get_point(i)[1]);
  };
  // Three non-collinear points are inserted first: while all points are collinear, CGAL's point
  // location takes linear time.
  std::vector<Index> order = compute_insertion_order(cloud);
  if (order.size() < 3) return {};
  const auto swap_first_match = [&](std::ptrdiff_t position, const auto& predicate) {
    const auto found = std::find_if(order.begin() + position, order.end(), predicate);
    if (found != order.end()) std::swap(order[position], *found);
    return found != order.end();
  };
  const auto is_distinct = [&](Index i) { return get_point(i) != get_point(order[0]); };
  const auto is_non_collinear = [&](Index i) {
    return !CGAL::collinear(get_point(order[0]), get_point(order[1]), get_point(i));
  };
  if (!swap_first_match(1, is_distinct) || !swap_first_match(2, is_non_collinear)) return {};

  Triangulation2d triangulation;
  Triangulation2d::Face_handle hint;
  for (const Index i : order) {
    const auto vertex = triangulation.insert(get_point(i), hint);
    vertex->info() = i;
    hint = vertex->face();
  }
  return extract_finite_cells<3>(triangulation, triangulation.tds().faces());
}

std::variant<Triangles, Tetrahedra> compute_delaunay_3d(const Measure& cloud) {
  std::vector<std::pair<Triangulation3d::Point, Index>> points;
  points.reserve(cloud.size());
  for (Index i = 0; i < cloud.size(); ++i) {
    points.emplace_back(
        Triangulation3d::Point(cloud.get_point(i)[0], cloud.get_point(i)[1], cloud.get_point(i)[2]),
        i);
  }
  Triangulation3d triangulation(points.begin(), points.end());
  if (triangulation.dimension() == 3)
    return extract_finite_cells<4>(triangulation, triangulation.tds().cells());
  return triangulation.dimension() == 2
             ? extract_finite_cells<3>(triangulation, triangulation.tds().cells())
             : Triangles{};
}

}  // namespace ballast
