#include <ballast/core/threads.hpp>
#include <ballast/learning/ridge/distributed_panels.hpp>
#include <ballast/parallel/collectives.hpp>

#include <algorithm>

namespace ballast {
namespace {

std::span<double> get_panel_values(PanelMatrix& matrix, size_t panel) {
  const Range rows = matrix.get_rows(panel);
  return {matrix.get_data(panel, rows.begin), rows.size() * ridge_panel_width};
}

}  // namespace

size_t get_panel_owner(const Communicator& communicator, size_t panel) {
  const size_t offset = panel % (2 * communicator.size());
  return std::min(offset, 2 * communicator.size() - 1 - offset);
}

std::vector<size_t> list_local_panels(const Communicator& communicator, const PanelMatrix& matrix) {
  std::vector<size_t> panels;
  for (size_t panel = 0; panel < matrix.get_panel_count(); ++panel) {
    if (get_panel_owner(communicator, panel) == communicator.rank()) panels.push_back(panel);
  }
  return panels;
}

void all_gather_panels(const Communicator& communicator, PanelMatrix& matrix) {
  if (communicator.size() == 1) return;
  constexpr size_t max_batch_value_count = 1 << 20;
  for (size_t begin = 0, end = 0; begin < matrix.get_panel_count(); begin = end) {
    DoubleVector values;
    for (size_t count = 0; end < matrix.get_panel_count() && count < max_batch_value_count; ++end) {
      const std::span<double> panel_values = get_panel_values(matrix, end);
      count += panel_values.size();
      if (get_panel_owner(communicator, end) == communicator.rank())
        values.append_range(panel_values);
    }
    values = communicator.all_gather(values);
    const double* cursor = values.data();
    for (size_t rank = 0; rank < communicator.size(); ++rank) {
      for (size_t panel = begin; panel < end; ++panel) {
        if (get_panel_owner(communicator, panel) != rank) continue;
        const std::span<double> panel_values = get_panel_values(matrix, panel);
        std::copy_n(cursor, panel_values.size(), panel_values.begin());
        cursor += panel_values.size();
      }
    }
  }
}

void factorise_cholesky(const Communicator& communicator, PanelMatrix& matrix) {
  if (communicator.size() == 1) {
    factorise_cholesky(matrix);
    return;
  }
  constexpr size_t stop_check_period = 16;
  const std::vector<size_t> local_panels = list_local_panels(communicator, matrix);
  std::span<const size_t> remaining_panels = local_panels;
  for (size_t step = 0; step < matrix.get_panel_count(); ++step) {
    if ((step + 1) % stop_check_period == 0) check_stop_request(communicator);
    const size_t owner = get_panel_owner(communicator, step);
    if (owner == communicator.rank()) {
      factorise_diagonal_tile(matrix, step);
      remaining_panels = remaining_panels.subspan(1);
    }
    communicator.broadcast_in_place(get_panel_values(matrix, step), owner);
    parallel_for(remaining_panels.size(),
                 [&](size_t i) { substitute_tile(matrix, step, matrix, remaining_panels[i]); });
  }
}

void solve_cholesky(const Communicator& communicator, const PanelMatrix& factor,
                    std::span<DoubleVector> vectors) {
  const Range range = own_share(communicator, vectors.size());
  const std::span<DoubleVector> local_vectors = vectors.subspan(range.begin, range.size());
  solve_cholesky(factor, local_vectors);
  DoubleVector values;
  for (const DoubleVector& vector : local_vectors) values.append_range(vector);
  values = communicator.all_gather(values);
  for (const double* cursor = values.data(); DoubleVector& vector : vectors) {
    std::copy_n(cursor, vector.size(), vector.begin());
    cursor += vector.size();
  }
}

}  // namespace ballast
