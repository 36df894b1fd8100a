#include <ballast/core/summation.hpp>
#include <ballast/core/threads.hpp>
#include <ballast/learning/search/glm.hpp>

#include <algorithm>
#include <cmath>
#include <tuple>

namespace ballast {
namespace {

constexpr size_t min_glm_chunk_size = 512;
constexpr size_t max_glm_chunk_count = 64;

size_t count_glm_chunks(const GlmProblem& problem) {
  return std::clamp<size_t>(problem.training_rows.size() / min_glm_chunk_size, 1,
                            max_glm_chunk_count);
}

Range get_glm_chunk_rows(const GlmProblem& problem, Range chunks) {
  const size_t row_count = problem.training_rows.size();
  const size_t chunk_count = count_glm_chunks(problem);
  return {row_count * chunks.begin / chunk_count, row_count * chunks.end / chunk_count};
}

std::pair<double, double> compute_weighted_moments(const DoubleVector& values,
                                                   const GlmProblem& problem) {
  double mean = 0;
  for (size_t i = 0; i < values.size(); ++i)
    mean += problem.weights[i] / problem.total_weight * values[i];
  double variance = 0;
  for (size_t i = 0; i < values.size(); ++i)
    variance += problem.weights[i] / problem.total_weight * (values[i] - mean) * (values[i] - mean);
  const double deviation = std::sqrt(variance);
  return {mean, deviation > 1e-12 * std::abs(mean) ? deviation : infinity};
}

}  // namespace

GlmProblem::GlmProblem(size_t class_count, DoubleVector row_targets, DoubleVector row_weights)
    : objective(class_count), targets(std::move(row_targets)), weights(std::move(row_weights)) {
  for (size_t row = 0; row < weights.size(); ++row) {
    if (weights[row] > 0) training_rows.push_back(row);
  }
  total_weight = static_cast<double>(training_rows.size());
  const double mean_weight = sum_sequentially(weights) / total_weight;
  for (double& weight : weights) weight /= mean_weight;
  if (class_count > 0) return;
  std::tie(target_mean, target_scale) = compute_weighted_moments(targets, *this);
  for (double& target : targets) target = (target - target_mean) / target_scale;
  if (target_scale == infinity) target_scale = 1;
}

void GlmProblem::distribute_rows(const Communicator& new_communicator) {
  if (count_glm_chunks(*this) > 1) communicator = new_communicator;
}

Range GlmProblem::get_local_rows() const {
  return get_glm_chunk_rows(*this, own_share(communicator, count_glm_chunks(*this)));
}

DoubleVector GlmProblem::sum_over_chunks(size_t sum_count, const ChunkFunction& add_chunk) const {
  const Range chunks = own_share(communicator, count_glm_chunks(*this));
  DoubleVector sums(chunks.size() * sum_count);
  parallel_for(chunks.size(), [&](size_t c) {
    add_chunk(get_glm_chunk_rows(*this, {chunks.begin + c, chunks.begin + c + 1}),
              std::span(sums).subspan(c * sum_count, sum_count));
  });
  if (communicator.size() > 1) sums = communicator.all_gather(sums);
  for (size_t first = sum_count; first < sums.size(); first += sum_count) {
    for (size_t i = 0; i < sum_count; ++i) sums[i] += sums[first + i];
  }
  sums.resize(sum_count);
  return sums;
}

GlmFeature::GlmFeature(DoubleVector raw_values, const GlmProblem& problem)
    : values(std::move(raw_values)) {
  std::tie(mean, scale) = compute_weighted_moments(values, problem);
  for (double& value : values) value = (value - mean) / scale;
  for (const size_t row : problem.training_rows) training_values.push_back(values[row]);
}

}  // namespace ballast
