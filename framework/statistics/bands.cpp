#include <ballast/statistics/bands.hpp>
#include <ballast/statistics/comparison.hpp>
#include <ballast/statistics/row_sums.hpp>

#include <cmath>

namespace ballast {
namespace {

/// Resamples whole groups with replacement, as many as the data has.
class ClusterBootstrap {
 public:
  ClusterBootstrap(std::span<const LabelledItem> items, Seed seed) : seed_(seed) {
    std::map<size_t, size_t> index_by_group;
    for (const LabelledItem& item : items)
      group_indices_.push_back(
          index_by_group.try_emplace(item.group, index_by_group.size()).first->second);
    group_count_ = index_by_group.size();
  }

  [[nodiscard]] size_t get_group_count() const { return group_count_; }

  /// Returns the resample as indices into the constructor's `items`.
  [[nodiscard]] RowIndexList sample_rows(size_t resample_index) const {
    Random random(seed_.with(resample_index));
    std::vector<std::uint32_t> multiplicities(group_count_);
    for (size_t remaining = group_count_; remaining > 0; --remaining)
      ++multiplicities[random.uniform_index(group_count_)];
    RowIndexList rows;
    rows.reserve(group_indices_.size());
    for (std::uint32_t m = 0; m < group_indices_.size(); ++m) {
      for (auto remaining = multiplicities[group_indices_[m]]; remaining > 0; --remaining)
        rows.push_back(m);
    }
    return rows;
  }

 private:
  Seed seed_;
  std::vector<size_t> group_indices_;
  size_t group_count_ = 0;
};

Matrix select_rows(const Matrix& matrix, std::span<const LabelledItem> items) {
  Matrix rows{items.size(), matrix.column_count};
  rows.values.reserve(rows.row_count * rows.column_count);
  for (const LabelledItem& item : items) {
    const auto row = matrix.get_row(item.item_index);
    rows.values.append_range(row);
  }
  return rows;
}

// Returns, for each resample, the maximum absolute deviation of its mean from `mean` over
// `local_columns`.
std::vector<ScoredCandidate> compute_max_deviations(
    const Communicator& communicator, const Matrix& local_columns, const DoubleVector& mean,
    const ClusterBootstrap& bootstrap, size_t resample_count, const ProgressCallback& on_progress) {
  std::vector<ScoredCandidate> max_deviations(resample_count, {0, 0});
  for (size_t first = 0; first < resample_count; first += resample_batch_size) {
    std::vector<RowIndexList> resamples(std::min(resample_batch_size, resample_count - first));
    parallel_for(resamples.size(),
                 [&](size_t k) { resamples[k] = bootstrap.sample_rows(first + k); });
    Matrix sums;
    communicator.run_and_sync_errors([&] { sums = compute_row_sums(local_columns, resamples); });
    if (on_progress) on_progress(divide_as_double(first + resamples.size(), resample_count));
    for (size_t k = 0; k < resamples.size(); ++k) {
      double& max_deviation = max_deviations[first + k].score;
      for (size_t j = 0; j < mean.size(); ++j)
        max_deviation = std::max(
            max_deviation, std::abs(divide_as_double(sums(k, j), resamples[k].size()) - mean[j]));
    }
  }
  return max_deviations;
}

}  // namespace

DoubleVector compute_mean_row(const Matrix& matrix, std::span<const LabelledItem> items) {
  DoubleVector mean(matrix.column_count);
  for (const LabelledItem& item : items) {
    for (size_t j = 0; j < mean.size(); ++j) mean[j] += matrix(item.item_index, j);
  }
  for (double& value : mean) value = divide_as_double(value, std::max<size_t>(items.size(), 1));
  return mean;
}

std::vector<std::vector<LabelledItem>> group_by_class(std::span<const LabelledItem> items,
                                                      size_t class_count) {
  std::vector<std::vector<LabelledItem>> items_by_class(class_count);
  for (const LabelledItem& item : items) items_by_class[item.stratum].push_back(item);
  return items_by_class;
}

std::vector<ConfidenceBand> compute_confidence_bands(
    const DistributedMatrix& matrix, std::span<const std::vector<LabelledItem>> items_by_class,
    double confidence, size_t resample_count, Seed seed, const ProgressCallback& on_progress) {
  const Matrix local_columns = matrix.fetch_local_columns();
  std::vector<ConfidenceBand> bands;
  for (const std::vector<LabelledItem>& items : items_by_class) {
    const DoubleVector mean = compute_mean_row(local_columns, items);
    const ClusterBootstrap bootstrap(items, seed.with(bands.size()));
    ConfidenceBand& band =
        bands.emplace_back(ConfidenceBand{matrix.communicator.all_gather(mean), infinity});
    const size_t group_count = bootstrap.get_group_count();
    if (group_count < 2 || resample_count == 0) continue;

    std::vector<ScoredCandidate> max_deviations = compute_max_deviations(
        matrix.communicator, select_rows(local_columns, items), mean, bootstrap, resample_count,
        scale_progress(on_progress, divide_as_double(bands.size() - 1, items_by_class.size()),
                       divide_as_double(bands.size(), items_by_class.size())));
    matrix.communicator.all_reduce_argmax(max_deviations);
    std::ranges::sort(max_deviations, {}, &ScoredCandidate::score);
    const auto quantile_rank =
        static_cast<size_t>(std::ceil(confidence * static_cast<double>(resample_count + 1)));
    // Resampling n groups understates their variance by the factor (n - 1) / n, and treats that
    // estimate as exact.
    band.half_width =
        max_deviations[std::clamp<size_t>(quantile_rank, 1, resample_count) - 1].score *
        std::sqrt(divide_as_double(group_count, group_count - 1)) *
        compute_t_inflation(group_count - 1, confidence);
  }
  return bands;
}

}  // namespace ballast
