#include <ballast/core/threads.hpp>
#include <ballast/learning/infinite_bars.hpp>
#include <ballast/learning/mass_features.hpp>
#include <ballast/learning/smooth.hpp>
#include <ballast/learning/soft_rule_optimiser.hpp>
#include <ballast/measure/transforms.hpp>
#include <ballast/regions/centres.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace ballast {
namespace {

constexpr size_t centres_per_channel = 64;
// Each restart is initialised with the best of this many random balls, scored on a batch of twice
// the batch size.
constexpr size_t candidates_per_restart = 12;

struct Batch {
  std::vector<RowIndex> rows;  // Sorted, so that an all-gather preserves their order.
  std::vector<int> labels;
};

Batch sample_batch(const BinaryProblemRows& problem_rows, const DoubleVector& cumulative_weights,
                   size_t batch_size, Random& random) {
  std::vector<size_t> sampled_indices(batch_size);
  for (size_t& i : sampled_indices) {
    i = std::lower_bound(cumulative_weights.begin(), cumulative_weights.end() - 1,
                         random.uniform() * cumulative_weights.back()) -
        cumulative_weights.begin();
  }
  std::ranges::sort(sampled_indices);
  Batch batch;
  for (const size_t i : sampled_indices) {
    batch.rows.push_back(problem_rows.rows[i]);
    batch.labels.push_back(problem_rows.labels[i]);
  }
  return batch;
}

class SoftBallLearner {
 public:
  SoftBallLearner(const TrainingSet& training_set, const SmoothOptions& options)
      : items_(training_set.items),
        options_(options),
        infinite_bar_regions_(propose_infinite_bar_regions(items_)) {
    const auto samples =
        sample_channels(items_, smooth_sample_size, training_set.seed.with("sample"));
    space_ = RegionSpace::from_samples(items_.channels, samples);
    for (size_t c = 0; c < samples.size(); ++c) {
      for (auto& [centres, points] :
           select_centres(samples[c], space_.transforms[c], CentreLayout::k_means,
                          centres_per_channel, training_set.seed.with(c))) {
        const BoundingBox bounding_box = compute_bounding_box(points);
        const double diameter =
            std::sqrt(compute_squared_distance(bounding_box.low, bounding_box.high));
        for (DoubleVector& centre : centres)
          initial_rules_.push_back({c, {std::move(centre), diameter > 0 ? diameter : 1}});
      }
    }
    first_row_ = compute_global_range(items_.communicator, items_.local_items.size()).begin;
    packed_points_.resize(items_.local_items.size() * samples.size());
    parallel_for(packed_points_.size(), [&](size_t i) {
      const size_t c = i % samples.size();
      packed_points_[i].pack(items_.local_items[i / samples.size()]->get(space_.channels[c].name),
                             space_.transforms[c]);
    });
  }

  [[nodiscard]] const RegionSpace& get_space() const { return space_; }

  [[nodiscard]] std::optional<WeakClassifier> operator()(const BinaryProblemRows& problem_rows,
                                                         std::span<const double> weights,
                                                         size_t round_index) const {
    std::vector<Region> regions = infinite_bar_regions_;
    if (!initial_rules_.empty()) {
      regions.append_range(unpack_regions(problem_rows.replay_log.get_or_compute(
          [&] { return pack_rules(optimise_rules(problem_rows, weights, round_index)); })));
    }
    if (regions.empty()) return std::nullopt;
    // The restarts are compared on all rows of the binary problem, by an exact search for each
    // ball's threshold.
    const DistributedItems items = select_items(
        items_, std::vector<size_t>(problem_rows.rows.begin(), problem_rows.rows.end()));
    BinnedFeatureMatrix matrix = make_mass_feature_matrix(items, {});
    append_mass_features(matrix, items, space_, regions);
    BinaryProblemRows reindexed_rows = problem_rows;
    reindexed_rows.rows = make_iota<RowIndex>(checked_cast<RowIndex>(weights.size()));
    return fit_weak_classifier(matrix, regions, make_iota(regions.size()), reindexed_rows,
                               make_iota(weights.size()), weights);
  }

 private:
  [[nodiscard]] std::vector<SoftRule> optimise_rules(const BinaryProblemRows& problem_rows,
                                                     std::span<const double> weights,
                                                     size_t round_index) const {
    Random random(problem_rows.seed.with(round_index));
    DoubleVector cumulative_weights(weights.size());
    std::partial_sum(weights.begin(), weights.end(), cumulative_weights.begin());
    auto optimisers = make_optimisers(
        sample_batch(problem_rows, cumulative_weights, 2 * options_.batch_size, random), random);

    std::vector<SoftRule> rules(optimisers.size());
    for (size_t step = 0;; ++step) {
      std::ranges::transform(optimisers, rules.begin(), &SoftRuleOptimiser::get_rule);
      if (step == options_.step_count) return rules;
      const Batch batch =
          sample_batch(problem_rows, cumulative_weights, options_.batch_size, random);
      const auto masses = compute_soft_masses(rules, batch.rows, /*with_derivatives=*/true);
      const double learning_rate =
          options_.learning_rate * (1 - divide_as_double(step, options_.step_count));
      for (size_t r = 0; r < optimisers.size(); ++r)
        optimisers[r].step(masses[r], batch.labels, learning_rate);
    }
  }

  // Serialises each ball's channel, radius, scale and centre for the replay log.
  static DoubleVector pack_rules(std::span<const SoftRule> rules) {
    DoubleVector values;
    for (const SoftRule& rule : rules) {
      values.insert(values.end(),
                    {static_cast<double>(rule.channel_index), rule.ball.radius, rule.ball.scale});
      values.append_range(rule.ball.centre);
    }
    return values;
  }

  [[nodiscard]] std::vector<Region> unpack_regions(const DoubleVector& values) const {
    std::vector<Region> regions;
    for (auto cursor = values.begin(); cursor != values.end();) {
      const auto channel_index = static_cast<size_t>(cursor[0]);
      const auto end = cursor + 3 + std::ssize(space_.channels[channel_index].axes);
      regions.push_back({channel_index, SoftBall{{cursor + 3, end}, cursor[1], cursor[2]}});
      cursor = end;
    }
    return regions;
  }

  [[nodiscard]] std::vector<SoftRuleOptimiser> make_optimisers(const Batch& batch,
                                                               Random& random) const {
    std::vector<SoftRule> candidates;
    while (candidates.size() < candidates_per_restart * options_.restart_count) {
      SoftBall& ball =
          candidates.emplace_back(initial_rules_[random.uniform_index(initial_rules_.size())]).ball;
      ball.radius *= 0.4 * std::pow(0.05, random.uniform());
      ball.scale = ball.radius / 4;
    }
    const auto masses = compute_soft_masses(candidates, batch.rows, /*with_derivatives=*/false);
    std::vector<SoftRuleOptimiser> optimisers;
    for (size_t t = 0; t < candidates.size(); ++t) {
      SoftRuleOptimiser optimiser(candidates[t].channel_index, candidates[t].ball, masses[t],
                                  batch.labels);
      if (t % candidates_per_restart == 0) {
        optimisers.push_back(std::move(optimiser));
      } else if (optimiser.get_initial_correlation() >
                 optimisers.back().get_initial_correlation()) {
        optimisers.back() = std::move(optimiser);
      }
    }
    return optimisers;
  }

  // Returns the soft mass of each rule in each of `rows`. Each rank computes its local rows, and
  // the results are all-gathered.
  [[nodiscard]] std::vector<SoftMasses> compute_soft_masses(std::span<const SoftRule> rules,
                                                            std::span<const RowIndex> rows,
                                                            bool with_derivatives) const {
    const auto count_values = [&](const PackedSoftBall& ball) {
      return with_derivatives ? ball.get_value_count() : 1;
    };
    const std::span local_rows(
        std::ranges::lower_bound(rows, first_row_),
        std::ranges::lower_bound(rows, first_row_ + items_.local_items.size()));
    size_t row_stride = 0;
    std::vector<PackedSoftBall> balls;
    for (const SoftRule& rule : rules)
      row_stride +=
          count_values(balls.emplace_back(rule.ball, space_.transforms[rule.channel_index]));
    DoubleVector values(local_rows.size() * row_stride);
    // Batches are sampled with replacement, so a small training set gives many repeated rows.
    const auto is_repeated = [&](size_t i) { return i > 0 && local_rows[i] == local_rows[i - 1]; };
    parallel_for(local_rows.size(), [&](size_t i) {
      if (is_repeated(i)) return;
      double* output = &values[i * row_stride];
      const PackedPoints* const channel_points =
          &packed_points_[(local_rows[i] - first_row_) * space_.transforms.size()];
      for (size_t r = 0; r < rules.size(); output += count_values(balls[r++])) {
        if (with_derivatives) {
          balls[r].compute_mass_and_gradient(channel_points[rules[r].channel_index], output);
        } else {
          *output = balls[r].compute_mass(channel_points[rules[r].channel_index]);
        }
      }
    });
    for (size_t i = 0; i < local_rows.size(); ++i) {
      if (is_repeated(i))
        std::copy_n(&values[(i - 1) * row_stride], row_stride, &values[i * row_stride]);
    }
    values = items_.communicator.all_gather(values);
    std::vector<SoftMasses> masses;
    for (size_t offset = 0; const PackedSoftBall& ball : balls) {
      const size_t value_count = count_values(ball);
      DoubleVector rule_values(rows.size() * value_count);
      for (size_t i = 0; i < rows.size(); ++i)
        std::copy_n(&values[i * row_stride + offset], value_count, &rule_values[i * value_count]);
      masses.push_back({rows.size(), value_count, std::move(rule_values)});
      offset += value_count;
    }
    return masses;
  }

  const DistributedItems& items_;
  SmoothOptions options_;
  std::vector<Region> infinite_bar_regions_;
  RegionSpace space_;
  std::vector<SoftRule> initial_rules_;  // Their radius is the diameter of the data.
  size_t first_row_ = 0;
  std::vector<PackedPoints> packed_points_;  // Row-major, local items x channels.
};

}  // namespace

AdaBoostModel fit_smooth(const TrainingSet& training_set, const SmoothOptions& options) {
  const SoftBallLearner weak_learner(training_set, options);
  return AdaBoostModel::fit(training_set, weak_learner.get_space(), options.multiclass,
                            options.round_count, std::cref(weak_learner));
}

}  // namespace ballast
