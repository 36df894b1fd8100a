#include <ballast/core/threads.hpp>
#include <ballast/learning/search/column_products.hpp>
#include <ballast/learning/search/region_scorer.hpp>

#include <algorithm>

namespace ballast {
namespace {

// The square root of a Poisson count has variance 1/4. That noise is added for at most this many
// items: with more, a search no longer fits single points.
constexpr double noisy_item_count = 40;
constexpr double complement_preference = 0.05;
// Single-precision sums are flushed to double precision after this many rows.
constexpr size_t tile_height = 256;
// So many adjacent tiles are loaded together, because the rows of the columns are far apart.
constexpr size_t max_loaded_tile_count = 8;

size_t pad_factor_count(size_t count) {
  return ceil_div(count, factor_block_size) * factor_block_size;
}

// Writes `row` minus `origin` to one row of consecutive tiles, which are `tile_size` apart.
void copy_shifted_row(const float* row, std::span<const float> origin, size_t tile_size,
                      float* __restrict output) {
  size_t first = 0;
  for (; first + tile_width <= origin.size(); first += tile_width, output += tile_size) {
    for (size_t c = 0; c < tile_width; ++c) output[c] = row[first + c] - origin[first + c];
  }
  for (size_t c = first; c < origin.size(); ++c) output[c - first] = row[c] - origin[c];
}

}  // namespace

CandidateColumns CandidateColumns::from_rows(const Communicator& communicator,
                                             std::vector<float> local_rows, size_t column_count) {
  CandidateColumns columns{column_count, own_share(communicator, column_count).size()};
  if (communicator.size() == 1) {
    columns.values = std::move(local_rows);
    return columns;
  }
  std::vector<float> send_buffer;
  std::vector<size_t> counts;
  for (size_t rank = 0; rank < communicator.size(); ++rank) {
    const size_t begin = column_count * rank / communicator.size();
    const size_t end = column_count * (rank + 1) / communicator.size();
    const size_t previous_size = send_buffer.size();
    for (size_t offset = 0; offset < local_rows.size(); offset += column_count)
      send_buffer.append_range(std::span(local_rows).subspan(offset + begin, end - begin));
    counts.push_back(send_buffer.size() - previous_size);
  }
  communicator.all_to_all<float>(send_buffer, counts, columns.values);
  return columns;
}

RegionScorer::RegionScorer(Communicator communicator, const Glm& model)
    : communicator_(std::move(communicator)),
      problem_(model.get_problem()),
      output_count_(problem_.objective.get_output_count()),
      basis_size_(1 + model.get_feature_count()),
      linear_count_(pad_factor_count(1 + output_count_ * (1 + basis_size_))),
      quadratic_count_(pad_factor_count(1 + output_count_)),
      curvature_sums_(output_count_),
      residual_norms_(output_count_) {
  const Range local_rows = problem_.get_local_rows();
  linear_factors_.resize(local_rows.size() * linear_count_);
  quadratic_factors_.resize(local_rows.size() * quadratic_count_);
  const auto add_chunk = [&](Range rows, std::span<double> sums) {
    for (size_t k = 0; k < output_count_; ++k) {
      const Glm::ScoreTerms terms = model.compute_score_terms(k, rows);
      for (size_t i = 0; i < rows.size(); ++i) {
        const size_t local_index = rows.begin + i - local_rows.begin;
        float* const linear = &linear_factors_[local_index * linear_count_];
        float* const quadratic = &quadratic_factors_[local_index * quadratic_count_];
        linear[0] = quadratic[0] =
            static_cast<float>(problem_.weights[problem_.training_rows[rows.begin + i]]);
        float* const output_factors = linear + 1 + k * (1 + basis_size_);
        output_factors[0] = static_cast<float>(terms.residuals[i]);
        for (size_t j = 0; j < basis_size_; ++j)
          output_factors[1 + j] = static_cast<float>(terms.basis[j][i]);
        quadratic[1 + k] = static_cast<float>(terms.curvatures[i]);
        sums[2 * k] += terms.curvatures[i];
        sums[2 * k + 1] += std::pow(terms.residuals[i], 2) / (terms.curvatures[i] + 1e-300);
      }
    }
  };
  const DoubleVector totals = problem_.sum_over_chunks(2 * output_count_, add_chunk);
  for (size_t k = 0; k < output_count_; ++k) {
    curvature_sums_[k] = totals[2 * k];
    residual_norms_[k] = totals[2 * k + 1];
  }
  if (problem_.communicator.size() == 1) return;
  linear_factors_ = problem_.communicator.all_gather(linear_factors_);
  quadratic_factors_ = problem_.communicator.all_gather(quadratic_factors_);
}

// `linear` and `quadratic` point to the products of one column, at a stride of `tile_width`.
CandidateScore RegionScorer::score_column(const double* linear, const double* quadratic,
                                          double origin, MassScale scale) const {
  const double shifted_mean = linear[0] / problem_.total_weight;
  const double variance = quadratic[0] / problem_.total_weight - shifted_mean * shifted_mean;
  const double mean = shifted_mean + origin;
  CandidateScore result{.mass_fraction = std::min(1.0, mean * mean / scale.total_mass)};
  // Masses that differ only by rounding, such as the totals of normalised measures, are constant.
  if (!std::isfinite(variance) || variance <= 1e-12 * mean * mean) return result;
  const double min_information = problem_.penalty * variance;
  const double noise_variance =
      scale.point_mass / 4 * std::min(1.0, noisy_item_count / problem_.total_weight);
  for (size_t k = 0; k < output_count_; ++k) {
    const double* const products = &linear[(1 + k * (1 + basis_size_)) * tile_width];
    const double second_moment = quadratic[(1 + k) * tile_width];
    double information = second_moment;
    for (size_t j = 1; j <= basis_size_; ++j)
      information -= products[j * tile_width] * products[j * tile_width];
    information = std::max({information, 1e-5 * second_moment, min_information}) +
                  noise_variance * curvature_sums_[k];
    // The Gaussian likelihood ratio of the partial correlation, unlike its square, keeps growing as
    // a region captures more of a population that separates the classes.
    const double explained = products[0] * products[0] / information;
    if (!(explained > 0)) continue;
    result.gain -=
        residual_norms_[k] / 2 * std::log1p(-std::min(explained / residual_norms_[k], 0.9999));
  }
  result.gain *= 1 - complement_preference * result.mass_fraction;
  return result;
}

void RegionScorer::score_columns(const CandidateColumns& columns, size_t first_column,
                                 MassScale scale, std::span<CandidateScore> scores) const {
  const auto get_row = [&](size_t i) {
    return &columns.values[problem_.training_rows[i] * columns.local_column_count + first_column];
  };
  // Features are shifted by their value in one row, so that a large mean cancels no digits.
  const float* const origin = get_row(0);
  const size_t tile_count = ceil_div(scores.size(), tile_width);
  const size_t linear_size = linear_count_ * tile_width;
  const size_t quadratic_size = quadratic_count_ * tile_width;
  DoubleVector linear(tile_count * linear_size);
  DoubleVector quadratic(tile_count * quadratic_size);
  // The extra row avoids cache conflicts between the tiles.
  const size_t tile_size = (std::min(tile_height, problem_.training_rows.size()) + 1) * tile_width;
  std::vector<float> tiles(tile_count * tile_size);
  for (size_t first_row = 0; first_row < problem_.training_rows.size(); first_row += tile_height) {
    const size_t row_count = std::min(tile_height, problem_.training_rows.size() - first_row);
    for (size_t i = 0; i < row_count; ++i)
      copy_shifted_row(get_row(first_row + i), {origin, scores.size()}, tile_size,
                       &tiles[i * tile_width]);
    for (size_t t = 0; t < tile_count; ++t) {
      const std::span tile(&tiles[t * tile_size], row_count * tile_width);
      multiply_tile(tile, &linear_factors_[first_row * linear_count_], linear_count_,
                    &linear[t * linear_size]);
      for (float& value : tile) value *= value;
      multiply_tile(tile, &quadratic_factors_[first_row * quadratic_count_], quadratic_count_,
                    &quadratic[t * quadratic_size]);
    }
  }
  for (size_t c = 0; c < scores.size(); ++c) {
    const size_t t = c / tile_width;
    scores[c] = score_column(&linear[t * linear_size + c % tile_width],
                             &quadratic[t * quadratic_size + c % tile_width], origin[c], scale);
  }
}

std::vector<CandidateScore> RegionScorer::score(const CandidateColumns& columns,
                                                MassScale scale) const {
  std::vector<CandidateScore> scores(columns.local_column_count);
  const size_t grain_size =
      tile_width * std::clamp<size_t>(scores.size() / (tile_width * get_thread_count()), 1,
                                      max_loaded_tile_count);
  parallel_for_ranges(scores.size(), grain_size, [&](size_t begin, size_t end) {
    score_columns(columns, begin, scale, std::span(scores).subspan(begin, end - begin));
  });
  return communicator_.all_gather(scores);
}

}  // namespace ballast
