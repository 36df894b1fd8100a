#pragma once

#include <ballast/estimators/fold_controls.hpp>
#include <ballast/formats/hdf5/group.hpp>
#include <ballast/runner/plan.hpp>
#include <ballast/statistics/pooled_metrics.hpp>

namespace ballast {

/// Appends `value` to `array`. An empty array takes the type of its first value.
template <class Value>
void append_value(Array& array, Value value) {
  if (array.size() == 0) array.values = std::vector<Value>{};
  std::get<std::vector<Value>>(array.values).push_back(std::move(value));
}

/// Adds a fold's `metrics` and `scores` to `task_result`, with the data that `Summary` needs to
/// pool the folds of a repeat. `classes` is empty in regression.
void add_fold_predictions(DataTree& task_result, const FoldPredictions& predictions,
                          const StringVector& classes, std::optional<size_t> positive_class);

/// Adds the result of `FoldControls::compute` to `task_result`, after `add_fold_predictions`.
void add_fold_controls(DataTree& task_result, DataTree controls);

/// The metrics of every task and repeat, and their means per sweep point.
class Summary {
 public:
  /// Holds a reference to `plan`.
  explicit Summary(const Plan& plan) : plan_(plan), sweep_points_(plan.sweep_points.size()) {}

  /// Tasks must be added in plan order. Removes the pooling data from `task_result`.
  void add(const PlannedTask& task, DataTree& task_result);

  /// Writes the tables `scores`, `summary` and, if folds were pooled, `repeats` and `pseudovalues`;
  /// with batches, also `batches`.
  void write_tables(const hdf5::Group& group) const;

  [[nodiscard]] std::string as_csv() const;
  /// Formats the summary as an aligned table for a terminal.
  [[nodiscard]] std::string as_text() const;

 private:
  struct TaskScores {
    Task task;
    MetricValues metrics;
    MetricValues pseudovalues;
  };
  struct RepeatScores {
    MetricValues metrics;
    size_t task_count = 1;
  };
  struct SweepPointScores {
    std::vector<TaskScores> tasks;
    std::vector<RepeatScores> repeats;
    std::string positive_class;
    MetricOptions metric_options;
    BatchPredictions batches;
  };
  struct MetricSummary {
    std::string metric;
    double mean = not_a_number;
    double standard_deviation = not_a_number;
    size_t run_count = 0;
  };

  void pool_repeat(SweepPointScores& scores, const MetricOptions& options);
  [[nodiscard]] std::vector<MetricSummary> summarise_metrics(size_t sweep_point_index) const;
  [[nodiscard]] std::vector<hdf5::Column> make_task_table(MetricValues TaskScores::* field) const;
  [[nodiscard]] std::vector<hdf5::Column> make_repeat_table() const;
  [[nodiscard]] std::vector<hdf5::Column> make_summary_table() const;
  [[nodiscard]] std::vector<hdf5::Column> make_batch_table() const;
  [[nodiscard]] std::string format_batch_scores() const;
  [[nodiscard]] bool has_positive_class() const;

  const Plan& plan_;
  std::vector<SweepPointScores> sweep_points_;
  std::set<std::string> metric_names_;
  std::vector<FoldPredictions> pending_folds_;
  std::vector<DataTree> pending_controls_;
  bool has_pooled_folds_ = false;
};

}  // namespace ballast
