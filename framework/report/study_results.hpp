#pragma once

#include <ballast/config/config_node.hpp>
#include <ballast/formats/hdf5/group.hpp>
#include <ballast/report/table.hpp>
#include <ballast/statistics/metrics.hpp>

namespace ballast {

/// One case of a results.h5 file. Only its rows of the tables are in memory; everything else is
/// read on demand.
struct CaseResults {
  hdf5::Group root;
  size_t case_index = 0;
  StringVector swept_values;                     ///< one value per swept key of the study
  std::map<std::string, MeanAndStddev> metrics;  ///< as in summary.csv
  std::map<std::string, DoubleVector> scores;    ///< `repeat`, `fold` and each metric, per task
  DoubleVector task_seconds;                     ///< the duration of each task
  /// Like `scores`, with the jackknife pseudo-values of the pooled metrics. Empty in format 1,
  /// whose metrics are means over folds.
  std::map<std::string, DoubleVector> pseudovalues;
  std::string positive_class;  ///< empty if there is none

  /// Returns 0 if the case was not run because its data was missing.
  [[nodiscard]] size_t get_task_count() const { return task_seconds.size(); }
  [[nodiscard]] hdf5::Group get_group() const;
  [[nodiscard]] hdf5::Group get_task(size_t index) const;
  /// Returns the resolved config; with `select`, that of the first hyperparameter candidate.
  [[nodiscard]] ConfigNode read_config() const;
  /// The result is NaN if the case has no metric `name`.
  [[nodiscard]] MeanAndStddev get_metric(const std::string& name) const;
  /// Returns the mean of the metric `name` and, with several runs, its standard deviation, both
  /// multiplied by `get_display_scale`.
  [[nodiscard]] Cell make_cell(const std::string& name) const;
  /// Returns a message that names the missing data and says how to obtain it.
  [[nodiscard]] std::string format_missing_data_message() const;
};

/// The tables of a results.h5 file.
struct StudyResults {
  std::string name;  ///< the name of the output directory
                     /// `name`, or the path if another study in the report has the same name
  std::string title;
  DataTree attributes;  ///< the root attributes of the file
  StringVector swept_keys;
  std::vector<CaseResults> cases;

  static StudyResults open(const std::filesystem::path& directory, const std::string& name);

  [[nodiscard]] StringVector get_metric_names() const;
  /// Returns the metrics that are shown by default.
  [[nodiscard]] StringVector get_primary_metrics() const;
};

/// The output directory of a run, or of a suite with one subdirectory per member.
struct ResultsDirectory {
  std::string name;
  ConfigNode suite;                   ///< the parsed suite.yaml; null for a run
  std::vector<StudyResults> studies;  ///< the run, or the members that have results

  static ResultsDirectory open(const std::filesystem::path& directory);
  /// Opens each of `paths`. Studies with the same name get their paths as titles.
  static std::vector<ResultsDirectory> open_all(const StringVector& paths);
};

/// Returns 100 if `metric` is displayed as a percentage, otherwise 1.
double get_display_scale(const std::string& metric);
/// Returns the column heading of `metric`, for example "accuracy (%)".
std::string format_metric_heading(const std::string& metric);
/// Returns the name of the metric that scores a constant predictor on `metric`; empty if there is
/// none.
std::string get_baseline_metric(const std::string& metric);

/// Reads the arrays `array_names` of `group` into a DataTree, whose accessors check their types.
DataTree read_arrays(const hdf5::Group& group, const StringVector& array_names);

}  // namespace ballast
