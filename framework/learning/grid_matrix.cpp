#include <ballast/learning/column_exchange.hpp>
#include <ballast/learning/grid_matrix.hpp>
#include <ballast/parallel/collectives.hpp>

#include <algorithm>
#include <iterator>
#include <stdexcept>

namespace ballast {

GridMatrix::GridMatrix(const BinnedFeatureMatrix& matrix, size_t row_block_count)
    : matrix_(matrix), row_peers_(matrix.get_communicator()) {
  if (row_block_count == 1) return;
  const Communicator& communicator = matrix.get_communicator();
  const size_t column_block_count = communicator.size() / row_block_count;
  try {
    column_peers_ = communicator.split(communicator.rank() % column_block_count);
  } catch (const std::logic_error&) {
    return;  // `Backend::split` is optional.
  }
  row_peers_ = communicator.split(communicator.rank() / column_block_count);
  copy_columns();
}

// Several steps keep the message buffers small.
void GridMatrix::copy_columns() {
  constexpr size_t step_count = 8;
  const Communicator& communicator = matrix_.get_communicator();
  const size_t column_count = matrix_.get_column_count();
  const size_t step_size = ceil_div(column_count, step_count);
  for (size_t first = 0; first < column_count; first += step_size) {
    check_stop_request(communicator);
    std::vector<std::vector<size_t>> block_columns(row_peers_.size());
    for (size_t c = first; c < std::min(first + step_size, column_count); ++c)
      block_columns[get_column_block(c)].push_back(c);
    std::vector<ColumnRequest> requests(communicator.size());
    for (size_t rank = 0; rank < requests.size(); ++rank) {
      requests[rank] = {block_columns[rank % row_peers_.size()],
                        get_chunk_rows(get_block_chunks(rank / row_peers_.size()))};
    }
    std::ranges::move(fetch_columns(matrix_, requests), std::back_inserter(columns_));
  }
}

}  // namespace ballast
