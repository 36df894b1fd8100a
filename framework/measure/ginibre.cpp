#include <ballast/measure/generators.hpp>

#include <Eigen/Eigenvalues>

#include <cmath>
#include <complex>
#include <numbers>

namespace ballast {
namespace {

// Returns a complex Gaussian z with E|z|^2 = 1.
std::complex<double> sample_complex_normal(Random& random) {
  const double real = random.normal();
  return std::complex(real, random.normal()) / std::numbers::sqrt2;
}

// Samples the Householder reduction of a complex Gaussian matrix directly: Gaussians on and above
// the diagonal, and on the subdiagonal the norm of the column entries that each reflection
// eliminates.
Eigen::MatrixXcd sample_gaussian_hessenberg(Eigen::Index order, Random& random) {
  Eigen::MatrixXcd matrix = Eigen::MatrixXcd::Zero(order, order);
  for (Eigen::Index column = 0; column < order; ++column) {
    for (Eigen::Index row = 0; row <= column; ++row)
      matrix(row, column) = sample_complex_normal(random);
    double squared_norm = 0;
    for (Eigen::Index row = column + 1; row < order; ++row) {
      squared_norm += std::norm(sample_complex_normal(random));
    }
    if (column + 1 < order) matrix(column + 1, column) = std::sqrt(squared_norm);
  }
  return matrix;
}

}  // namespace

Measure sample_ginibre(double mean_point_count, double radius, Random& random) {
  // The eigenvalues of a Gaussian matrix of order n have density 1/pi up to the radius sqrt(n), and
  // the density decays near that edge. With a margin of 2, fewer than 1e-4 points of the infinite
  // process are missing on average.
  const double window_radius = std::sqrt(mean_point_count);
  const auto order =
      static_cast<Eigen::Index>(std::ceil((window_radius + 2) * (window_radius + 2)));
  Eigen::ComplexSchur<Eigen::MatrixXcd> schur;
  schur.computeFromHessenberg(sample_gaussian_hessenberg(order, random), Eigen::MatrixXcd(), false);
  if (schur.info() != Eigen::Success) throw std::runtime_error("the QR iteration did not converge");
  Measure disc{2};
  for (Eigen::Index i = 0; i < order; ++i) {
    const std::complex<double> point = schur.matrixT()(i, i) / window_radius;
    if (std::norm(point) <= 1) disc.add({radius * point.real(), radius * point.imag()});
  }
  return disc;
}

}  // namespace ballast
