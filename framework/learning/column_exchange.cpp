#include <ballast/learning/column_exchange.hpp>

#include <algorithm>

namespace ballast {

// A column is sent as its threshold count (one byte), its thresholds and its bins.
std::vector<BinnedFeatureMatrix::Column> fetch_columns(const BinnedFeatureMatrix& matrix,
                                                       std::span<const ColumnRequest> requests) {
  const Communicator& communicator = matrix.get_communicator();
  std::vector<std::uint8_t> received;
  {
    std::vector<std::uint8_t> sent;
    std::vector<size_t> counts;
    for (const auto& [indices, rows] : requests) {
      const size_t previous_size = sent.size();
      for (const size_t index : indices) {
        if (!matrix.is_local_column(index)) continue;
        const auto& [thresholds, bins, bin_means] = matrix.get_column(index);
        sent.push_back(checked_cast<std::uint8_t>(thresholds.size()));
        sent.append_range(std::span(reinterpret_cast<const std::uint8_t*>(thresholds.data()),
                                    thresholds.size() * sizeof(float)));
        sent.append_range(std::span(bins).subspan(rows.begin, rows.size()));
      }
      counts.push_back(sent.size() - previous_size);
    }
    communicator.all_to_all<std::uint8_t>(sent, counts, received);
  }

  const ColumnRequest& request = requests[communicator.rank()];
  std::vector<size_t> arrival_order = make_iota(request.columns.size());
  std::ranges::stable_sort(arrival_order, {},
                           [&](size_t i) { return matrix.get_owner_rank(request.columns[i]); });
  std::vector<BinnedFeatureMatrix::Column> columns(arrival_order.size());
  for (const std::uint8_t* cursor = received.data(); const size_t i : arrival_order) {
    auto& [thresholds, bins, bin_means] = columns[i];
    thresholds.resize(*cursor++);
    const size_t threshold_bytes = thresholds.size() * sizeof(float);
    std::copy_n(cursor, threshold_bytes, reinterpret_cast<std::uint8_t*>(thresholds.data()));
    cursor += threshold_bytes;
    bins.assign(cursor, cursor + request.rows.size());
    cursor += request.rows.size();
  }
  return columns;
}

}  // namespace ballast
