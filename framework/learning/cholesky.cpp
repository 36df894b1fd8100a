#include <ballast/learning/cholesky.hpp>

#include <cmath>

namespace ballast {

void factorise_cholesky(Matrix& matrix) {
  const size_t size = matrix.row_count;
  for (size_t i = 0; i < size; ++i) {
    for (size_t j = 0; j <= i; ++j) {
      double value = matrix(i, j);
      for (size_t k = 0; k < j; ++k) value -= matrix(i, k) * matrix(j, k);
      matrix.values[i * size + j] = i == j ? std::sqrt(value) : value / matrix(j, j);
    }
  }
}

void solve_cholesky(const Matrix& factor, std::span<double> values) {
  for (size_t i = 0; i < values.size(); ++i) {
    for (size_t j = 0; j < i; ++j) values[i] -= factor(i, j) * values[j];
    values[i] /= factor(i, i);
  }
  for (size_t i = values.size(); i-- > 0;) {
    for (size_t j = i + 1; j < values.size(); ++j) values[i] -= factor(j, i) * values[j];
    values[i] /= factor(i, i);
  }
}

}  // namespace ballast
