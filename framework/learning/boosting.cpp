#include <ballast/core/summation.hpp>
#include <ballast/learning/boosting.hpp>

#include <algorithm>

namespace ballast {
namespace {

constexpr size_t evaluation_period = 10;
constexpr size_t min_early_stopping_rounds = 50;
// A decrease of the validation loss is significant if it exceeds both bounds. The absolute one is
// a cross-entropy per item, and does not apply to regression.
constexpr double min_relative_loss_decrease = 0.005;
constexpr double min_absolute_loss_decrease = 0.001;

}  // namespace

std::shared_ptr<const GridMatrix> make_boosting_grid(const BinnedFeatureMatrix& matrix,
                                                     size_t row_count,
                                                     const EnsembleOptions& options) {
  return std::make_shared<GridMatrix>(
      matrix, choose_row_block_count(matrix.get_communicator().size(), row_count,
                                     matrix.get_column_count(), options.grower));
}

Booster::Booster(std::shared_ptr<const GridMatrix> grid, const BoostingProblem& problem,
                 const EnsembleOptions& options, RowSplit rows, Seed seed)
    : grid_(std::move(grid)),
      problem_(problem),
      options_(options),
      split_(std::move(rows)),
      seed_(seed),
      local_rows_(grid_->get_local_rows()),
      grower_(*grid_, options.grower, options.learning_rate, problem.replay_log),
      ensemble_{problem.objective.apply_link(problem.compute_mean_targets(split_.training_rows))},
      gradients_(ensemble_.base_scores.size()) {
  for (const double score : ensemble_.base_scores)
    raw_scores_.emplace_back(local_rows_.size(), score);
}

std::span<const RowIndex> Booster::select_local_rows(std::span<const RowIndex> rows) const {
  return {std::ranges::lower_bound(rows, local_rows_.begin),
          std::ranges::lower_bound(rows, local_rows_.end)};
}

// Fills `rows_` with the in-bag rows followed by the others, and returns the in-bag count. If no
// rank has an in-bag row, all training rows are used.
size_t Booster::subsample_rows(Seed seed) {
  const bool has_in_bag_row = std::ranges::any_of(split_.training_rows, [&](RowIndex row) {
    return problem_.is_in_bag(row, seed, options_.subsample);
  });
  const double fraction = has_in_bag_row ? options_.subsample : 1;
  const auto first_row = static_cast<RowIndex>(local_rows_.begin);
  const std::span<const RowIndex> training_rows = select_local_rows(split_.training_rows);
  rows_.resize(training_rows.size());
  size_t in_bag_count = 0;
  size_t end = rows_.size();
  for (const RowIndex row : training_rows) {  // Branchless: the sample is unpredictable.
    const size_t is_in_bag = problem_.is_in_bag(row, seed, fraction) ? 1 : 0;
    rows_[in_bag_count] = rows_[end - 1] = row - first_row;
    in_bag_count += is_in_bag;
    end -= 1 - is_in_bag;
  }
  for (const RowIndex row : select_local_rows(split_.validation_rows))
    rows_.push_back(row - first_row);
  return in_bag_count;
}

void Booster::compute_gradients(std::span<const RowIndex> rows) {
  const Objective objective = problem_.objective;
  const size_t output_count = objective.get_output_count();
  // The softmax has one redundant output, so its Hessian is scaled by K / (K - 1) for K classes.
  const double hessian_factor =
      output_count > 1 ? divide_as_double(output_count, output_count - 1) : 1;
  const bool is_least_squares = objective.get_class_count() == 0;
  for (std::vector<GradientPair>& gradients : gradients_) gradients.resize(rows.size());
  DoubleVector scores(output_count);
  DoubleVector predictions(output_count);
  for (size_t i = 0; i < rows.size(); ++i) {
    for (size_t k = 0; k < output_count; ++k) scores[k] = raw_scores_[k][rows[i]];
    objective.apply_inverse_link(scores, predictions);
    const double weight = problem_.weights[local_rows_.begin + rows[i]];
    const double target = problem_.targets[local_rows_.begin + rows[i]];
    for (size_t k = 0; k < output_count; ++k) {
      const double prediction = predictions[k];
      gradients_[k][i] = {
          weight * (prediction - objective.encode_target(target, k)),
          weight * (is_least_squares ? 1 : hessian_factor * prediction * (1 - prediction))};
    }
  }
}

void Booster::add_round() {
  const Seed seed = seed_.with(ensemble_.get_round_count());
  const size_t in_bag_count = subsample_rows(seed.with("rows"));
  compute_gradients(grower_.select_slice_rows(std::span(rows_).first(in_bag_count),
                                              grid_->get_row_peers().rank()));
  std::vector<TreeTask> tasks;
  tasks.reserve(gradients_.size());
  for (size_t k = 0; k < gradients_.size(); ++k)
    tasks.push_back({gradients_[k], seed.with(k), raw_scores_[k]});
  // A single rank has no collectives to share, and one tree at a time stays in the CPU cache.
  const size_t batch_size = grid_->get_matrix().get_communicator().size() == 1 ? 1 : tasks.size();
  for (size_t first = 0; first < tasks.size(); first += batch_size) {
    for (Tree& tree :
         grower_.grow(rows_, in_bag_count, std::span(tasks).subspan(first, batch_size)))
      ensemble_.trees.push_back(std::move(tree));
  }
}

void Booster::append_held_out_predictions(HeldOutPredictions& held_out) const {
  DoubleVector scores;
  for (const RowIndex row : select_local_rows(split_.validation_rows)) {
    for (const DoubleVector& output_scores : raw_scores_)
      scores.push_back(output_scores[row - local_rows_.begin]);
  }
  scores = grid_->get_column_peers().all_gather(scores);
  const size_t output_count = raw_scores_.size();
  for (size_t i = 0; i < split_.validation_rows.size(); ++i) {
    problem_.append_prediction(split_.validation_rows[i], {&scores[i * output_count], output_count},
                               held_out);
  }
}

// The validation loss is measured after calibration, so that overconfidence, which calibration
// corrects, does not trigger early stopping.
BestRound boost_until_flat(std::span<Booster> boosters, const Objective& objective,
                           size_t max_round_count, const ProgressCallback& on_progress) {
  BestRound best;
  double significant_loss = infinity;  // A lower loss postpones `last_round`.
  size_t last_round = min_early_stopping_rounds;
  for (size_t round_count = 1; round_count <= std::min(max_round_count, last_round);
       ++round_count) {
    on_progress(divide_as_double(round_count, max_round_count));
    for (Booster& booster : boosters) booster.add_round();
    if (round_count % evaluation_period != 0 && round_count != max_round_count) continue;
    HeldOutPredictions held_out;
    for (const Booster& booster : boosters) booster.append_held_out_predictions(held_out);
    const Calibration calibration = fit_calibration(objective, held_out);
    if (calibration.loss < significant_loss) {
      const double absolute_decrease =
          objective.get_class_count() == 0
              ? 0
              : min_absolute_loss_decrease * sum_sequentially(held_out.weights);
      significant_loss = calibration.loss -
                         std::max(min_relative_loss_decrease * calibration.loss, absolute_decrease);
      last_round = round_count + std::max(min_early_stopping_rounds, round_count / 3);
    }
    if (calibration.loss < best.calibration.loss || best.round_count == 0)
      best = {round_count, calibration, std::move(held_out)};
  }
  return best;
}

}  // namespace ballast
