#include <ballast/core/error.hpp>
#include <ballast/formats/adjacency.hpp>
#include <ballast/formats/cells.hpp>

namespace ballast {

Graph parse_adjacency_matrix(const Image& array) {
  if (array.shape.size() != 2 || array.shape[0] != array.shape[1] || array.values.empty()) {
    throw InputError("expected a square adjacency matrix, found an array of {}",
                     format_shape(array.shape));
  }
  const size_t vertex_count = array.shape[0];
  std::vector<Edge> edges;
  for (size_t row = 0; row < vertex_count; ++row) {
    for (size_t column = 0; column < row; ++column) {
      const double value = array.values[row * vertex_count + column];
      const double transposed_value = array.values[column * vertex_count + row];
      if (value != transposed_value || (value != 0 && value != 1)) {
        throw InputError(
            "row {0}, column {1} is {2}, and row {1}, column {0} is {3}; an adjacency matrix must "
            "be symmetric and contain only 0 and 1",
            row + 1, column + 1, value, transposed_value);
      }
      if (value == 1) edges.push_back({checked_cast<Vertex>(column), checked_cast<Vertex>(row)});
    }
  }
  return {vertex_count, std::move(edges)};
}

}  // namespace ballast
