#include <ballast/core/summation.hpp>
#include <ballast/learning/sparse/sparse_validation.hpp>

#include <algorithm>
#include <cmath>

namespace ballast {
namespace {

// The held-out log-likelihood, in nats, that the first region and each further one must gain. The
// first is a one-sided likelihood ratio test at about the 1% level.
constexpr double first_region_gain = 2.5;
constexpr double further_region_gain = 0.25;
// Validation ends after so many regions without an improvement, or half as many as the best
// model has if that is more.
constexpr size_t early_stopping_region_count = 3;

// Flattens `validation` into numbers, for a ReplayLog.
DoubleVector pack_validation(const SparseValidation& validation) {
  const ChanceTest& test = validation.outcome.chance_test;
  DoubleVector values{static_cast<double>(validation.region_count),
                      validation.scale,
                      static_cast<double>(test.item_count),
                      test.score,
                      test.chance_score,
                      test.p_value,
                      static_cast<double>(validation.held_out_scores.size())};
  values.append_range(validation.held_out_scores);
  values.append_range(pack_fold_regions(validation.outcome.fold_regions));
  return values;
}

SparseValidation unpack_validation(std::span<const double> values, const Channels& channels) {
  const auto scores = values.subspan(7, static_cast<size_t>(values[6]));
  return {static_cast<size_t>(values[0]),
          values[1],
          {{static_cast<size_t>(values[2]), values[3], values[4], values[5]},
           unpack_fold_regions(values.subspan(7 + scores.size()), channels)},
          {scores.begin(), scores.end()}};
}

// The paths of the validation folds, which advance in lockstep.
class SparseFolds {
 public:
  SparseFolds(const TrainingSet& training_set, const DoubleVector& weights,
              std::span<const Split> splits, const PathFactory& make_path)
      : training_set_(training_set),
        problem_(training_set.class_count, training_set.targets, weights),
        splits_(splits),
        items_(make_labelled_rows(training_set)),
        independent_fraction_(divide_as_double(
            std::ranges::fold_left(count_groups_by_stratum(items_), size_t{0}, std::plus()),
            items_.size())) {
    for (const Split& split : splits) paths_.push_back(make_path(split.train));
  }

  SparseValidation select_region_count(size_t max_region_count) {
    const HeldOutPredictions baseline = pool_predictions();
    SparseValidation best{.held_out_scores = sort_scores_by_row(baseline, 1)};
    double min_loss = calibrate(baseline).loss - first_region_gain;
    for (size_t count = 1;
         count <=
         std::min(max_region_count,
                  best.region_count + std::max(early_stopping_region_count, best.region_count / 2));
         ++count) {
      for (size_t f = 0; f < paths_.size(); ++f) {
        training_set_.on_progress(
            divide_as_double((count - 1) * paths_.size() + f, max_region_count * paths_.size()));
        paths_[f].advance();
      }
      const HeldOutPredictions held_out = pool_predictions();
      const Calibration calibration = calibrate(held_out);
      const double loss = calibration.loss + further_region_gain * static_cast<double>(count - 1);
      if (loss >= min_loss) continue;
      min_loss = loss;
      best = {count, calibration.scale, summarise_folds(held_out),
              sort_scores_by_row(held_out, calibration.scale)};
    }
    return best;
  }

 private:
  // Scores and targets are in the unit of `problem_`.
  [[nodiscard]] HeldOutPredictions pool_predictions() const {
    HeldOutPredictions held_out;
    for (size_t f = 0; f < paths_.size(); ++f) {
      const Glm& model = paths_[f].get_model();
      const GlmProblem& fold_problem = model.get_problem();
      for (const double score : model.compute_raw_scores(splits_[f].test)) {
        held_out.raw_scores.push_back(
            (fold_problem.target_mean - problem_.target_mean + fold_problem.target_scale * score) /
            problem_.target_scale);
      }
      for (const size_t row : splits_[f].test) {
        held_out.targets.push_back(problem_.targets[row]);
        held_out.weights.push_back(problem_.weights[row]);
      }
    }
    return held_out;
  }

  // The loss is a log-likelihood, in which the items of one group and class count as one.
  [[nodiscard]] Calibration calibrate(const HeldOutPredictions& held_out) const {
    Calibration calibration = fit_calibration(problem_.objective, held_out);
    if (training_set_.class_count == 0) {
      calibration.loss =
          sum_sequentially(held_out.weights) / 2 * std::log(std::max(calibration.loss, 1e-300));
    }
    calibration.loss *= independent_fraction_;
    return calibration;
  }

  [[nodiscard]] DoubleVector sort_scores_by_row(const HeldOutPredictions& held_out,
                                                double scale) const {
    if (held_out.targets.size() < items_.size()) return {};
    const size_t output_count = problem_.objective.get_output_count();
    DoubleVector scores(held_out.raw_scores.size());
    auto next_score = held_out.raw_scores.begin();
    for (const Split& split : splits_) {
      for (const size_t row : split.test) {
        for (double& score : std::span(scores).subspan(row * output_count, output_count))
          score = problem_.target_mean + problem_.target_scale * scale * *next_score++;
      }
    }
    return scores;
  }

  [[nodiscard]] InternalValidation summarise_folds(const HeldOutPredictions& held_out) const {
    InternalValidation validation;
    std::vector<size_t> groups;
    for (size_t f = 0; f < paths_.size(); ++f) {
      validation.fold_regions.push_back(paths_[f].get_regions());
      for (const size_t row : splits_[f].test) groups.push_back(items_[row].group);
    }
    validation.chance_test =
        test_held_out_predictions(problem_.objective, held_out, groups, paths_.size());
    return validation;
  }

  const TrainingSet& training_set_;
  GlmProblem problem_;
  std::span<const Split> splits_;
  std::vector<LabelledItem> items_;
  double independent_fraction_;
  std::vector<SelectionPath> paths_;
};

}  // namespace

std::vector<LabelledItem> make_labelled_rows(const TrainingSet& training_set) {
  std::vector<LabelledItem> items;
  for (size_t row = 0; row < training_set.size(); ++row) {
    items.push_back({row, training_set.class_count == 0 ? 0 : training_set.get_class_index(row),
                     training_set.groups.empty() ? row : training_set.groups[row]});
  }
  return items;
}

SparseValidation validate_region_count(const TrainingSet& training_set, const DoubleVector& weights,
                                       std::span<const Split> splits, const PathFactory& make_path,
                                       size_t max_region_count) {
  if (splits.empty()) return {};
  const DoubleVector packed = training_set.replay_log.get_or_compute([&] {
    return pack_validation(SparseFolds(training_set, weights, splits, make_path)
                               .select_region_count(max_region_count));
  });
  return unpack_validation(packed, training_set.items.channels);
}

}  // namespace ballast
