#include <ballast/core/random.hpp>
#include <ballast/core/summation.hpp>
#include <ballast/core/threads.hpp>
#include <ballast/representations/simd.hpp>
#include <ballast/statistics/classical_scaling.hpp>

#include <algorithm>
#include <cmath>

// The leading eigenvectors of the doubly centred matrix come from a Rayleigh-Ritz step on a block
// Krylov subspace, in quadratic time and with a fixed order of operations.
namespace ballast {
namespace {

using VectorList = std::vector<DoubleVector>;

double compute_dot_product(const DoubleVector& a, const DoubleVector& b) {
  return simd::dot(a.data(), b.data(), a.size());
}

void add_scaled_vector(double factor, const DoubleVector& increment, DoubleVector& sum) {
  for (size_t i = 0; i < sum.size(); ++i) sum[i] += factor * increment[i];
}

// Makes `vector` a unit vector orthogonal to the constants and to `basis`. Returns false if it lies
// in their span.
bool try_orthonormalise(DoubleVector& vector, const VectorList& basis) {
  const double initial_norm = std::sqrt(compute_dot_product(vector, vector));
  for (int pass = 0; pass < 2; ++pass) {
    const double mean = divide_as_double(sum_sequentially(vector), vector.size());
    for (double& value : vector) value -= mean;
    for (const DoubleVector& other : basis)
      add_scaled_vector(-compute_dot_product(vector, other), other, vector);
  }
  const double norm = std::sqrt(compute_dot_product(vector, vector));
  if (norm <= 1e-10 * initial_norm) return false;
  for (double& value : vector) value /= norm;
  return true;
}

// Jacobi's method: diagonalises the symmetric `matrix` in place, and returns its eigenvectors.
VectorList diagonalise_by_rotations(VectorList& matrix) {
  const size_t size = matrix.size();
  VectorList eigenvectors(size, DoubleVector(size));
  for (size_t i = 0; i < size; ++i) eigenvectors[i][i] = 1;
  bool has_rotated = true;
  for (int sweep = 0; has_rotated && sweep < 50; ++sweep) {
    throw_if_stop_requested();
    has_rotated = false;
    for (size_t p = 0; p < size; ++p) {
      for (size_t q = p + 1; q < size; ++q) {
        if (std::abs(matrix[p][q]) < 1e-16) continue;  // The matrix is scaled to a norm near 1.
        has_rotated = true;
        const double theta = (matrix[q][q] - matrix[p][p]) / (2 * matrix[p][q]);
        const double tangent =
            std::copysign(1.0, theta) / (std::abs(theta) + std::sqrt(theta * theta + 1));
        const double cosine = 1 / std::sqrt(tangent * tangent + 1);
        const auto rotate = [cosine, sine = tangent * cosine](double& a, double& b) {
          const double rotated_a = cosine * a - sine * b;
          b = sine * a + cosine * b;
          a = rotated_a;
        };
        for (size_t i = 0; i < size; ++i) rotate(matrix[i][p], matrix[i][q]);
        for (size_t i = 0; i < size; ++i) rotate(matrix[p][i], matrix[q][i]);
        for (size_t i = 0; i < size; ++i) rotate(eigenvectors[p][i], eigenvectors[q][i]);
      }
    }
  }
  return eigenvectors;
}

}  // namespace

ClassicalScaling ClassicalScaling::fit(const Matrix& distances, size_t axis_count) {
  const size_t size = distances.row_count;
  ClassicalScaling scaling{DoubleVector(size),
                           {axis_count, size, DoubleVector(axis_count * size)},
                           DoubleVector(axis_count)};
  Matrix squares = distances;
  for (double& value : squares.values) value *= value;
  for (size_t i = 0; i < size; ++i)
    scaling.mean_squared_distances[i] =
        divide_as_double(sum_sequentially(squares.get_row(i)), size);
  const double trace = sum_sequentially(scaling.mean_squared_distances) / 2;
  if (trace == 0) return scaling;

  VectorList basis;
  VectorList products;
  Random random(Seed(0));
  while (basis.size() < std::min(size - 1, 60 + 15 * axis_count)) {
    throw_if_stop_requested();
    DoubleVector vector =
        basis.size() < axis_count ? DoubleVector(size) : products[basis.size() - axis_count];
    while (!try_orthonormalise(vector, basis)) {
      for (double& value : vector) value = random.uniform(-1, 1);
    }
    DoubleVector& product = products.emplace_back(size);
    parallel_for_ranges(size, 256, [&](size_t begin, size_t end) {
      for (size_t i = begin; i < end; ++i)
        product[i] = simd::dot(squares.get_row(i).data(), vector.data(), size) / (-2 * trace);
    });
    basis.push_back(std::move(vector));
  }
  VectorList projected(basis.size(), DoubleVector(basis.size()));
  for (size_t i = 0; i < basis.size(); ++i) {
    for (size_t j = 0; j <= i; ++j)
      projected[i][j] = projected[j][i] = compute_dot_product(basis[i], products[j]);
  }
  const VectorList eigenvectors = diagonalise_by_rotations(projected);
  std::vector<size_t> order = make_iota(basis.size());
  std::ranges::stable_sort(order, std::greater(), [&](size_t i) { return projected[i][i]; });
  for (size_t axis = 0; axis < std::min(axis_count, order.size()); ++axis) {
    const double fraction = projected[order[axis]][order[axis]];
    if (fraction < 1e-12) break;
    scaling.variance_fractions[axis] = fraction;
    DoubleVector vector(size);
    for (size_t j = 0; j < basis.size(); ++j)
      add_scaled_vector(eigenvectors[order[axis]][j], basis[j], vector);
    const double extreme = std::ranges::max(vector, {}, [](double x) { return std::abs(x); });
    const double divisor = std::copysign(2 * std::sqrt(fraction * trace), extreme);
    for (size_t i = 0; i < size; ++i)
      scaling.projections.values[axis * size + i] = vector[i] / divisor;
  }
  return scaling;
}

DoubleVector ClassicalScaling::embed(std::span<const double> distances) const {
  DoubleVector coordinates(projections.row_count);
  for (size_t axis = 0; axis < coordinates.size(); ++axis) {
    for (size_t i = 0; i < distances.size(); ++i) {
      coordinates[axis] +=
          projections(axis, i) * (mean_squared_distances[i] - distances[i] * distances[i]);
    }
  }
  return coordinates;
}

}  // namespace ballast
