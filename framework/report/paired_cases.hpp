#pragma once

#include <ballast/report/study_results.hpp>
#include <ballast/statistics/comparison.hpp>

#include <optional>

namespace ballast {

/// Runs paired tests between cases that were evaluated on the same data and splits. It caches what
/// it reads by the address of each case, so the cases must outlive it.
class CaseComparator {
 public:
  struct Comparison {
    PairedTestResult test;  ///< tests the metric of the first case minus that of the second
    std::string method_description;  ///< one sentence that describes the test
  };

  /// Compares `metric` on the splits that both cases ran. Returns nullopt if either lacks the
  /// metric, or if they differ in data, splits or, where the metric depends on it, positive class.
  [[nodiscard]] std::optional<Comparison> compare(const CaseResults& first,
                                                  const CaseResults& second,
                                                  const std::string& metric);

 private:
  struct EvaluationDesign {
    std::string data_digest;
    std::string split_key;  ///< all the settings that determine the splits
  };
  struct SplitSummary {
    StringVector digests;  ///< one digest of the test item indices per task
    std::vector<size_t> test_sizes;
    size_t labelled_item_count = 0;
  };

  const EvaluationDesign& get_design(const CaseResults& case_results);
  const SplitSummary& get_splits(const CaseResults& case_results);

  std::map<const CaseResults*, EvaluationDesign> designs_;
  std::map<std::string, SplitSummary> splits_;
};

/// Formats the difference and its 95% confidence interval in the display unit of `metric`, for
/// example "+2.1 (0.8 to 3.4)".
std::string format_difference(const PairedTestResult& test, const std::string& metric);

}  // namespace ballast
