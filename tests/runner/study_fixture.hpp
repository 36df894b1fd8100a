#pragma once

#include <ballast/estimators/fit_model.hpp>
#include <ballast/runner/plan.hpp>

#include "support/support.hpp"

namespace ballast::testing {

/// An experiment of two repeats with two folds. Its metric `value` is 10 * repeat + fold.
class MockExperiment : public Experiment {
 public:
  explicit MockExperiment(const SweepPoint& /*sweep_point*/) {}

  [[nodiscard]] std::vector<Task> list_tasks() const override {
    return {{0, 0}, {0, 1}, {1, 0}, {1, 1}};
  }
  [[nodiscard]] DataTree run(const Task& task, TaskContext& /*context*/) const override {
    const auto value = static_cast<double>(10 * task.repeat + task.fold);
    return {.groups = {{"metrics", {.attributes = {{"value", value}}}}}};
  }
  [[nodiscard]] std::string describe() const override { return "mock"; }
};

/// Plans studies of MockExperiment in this process. By default, the dataset is a table of three
/// clouds.
struct StudyFixture : TemporaryDirectory {
  StudyFixture() { write_file("clouds.csv", clouds_csv); }

  [[nodiscard]] Study make_study(const StringVector& overrides = {}) const {
    return read_study(write_file("a.yaml", "dataset: {type: table, path: clouds.csv}\nmodel: bba"),
                      overrides, experiments.get_declarations());
  }
  [[nodiscard]] Plan make_plan(const StringVector& overrides = {}) const {
    return Plan::make(make_study(overrides), experiments, run_options, communicator);
  }

  const std::string clouds_csv = "id,label,x,y\na,0,0,0\na,0,2,0\nb,1,0,0\nb,1,4,0\nc,1,5,5\n";
  const ExperimentTable experiments{
      "experiment", {{{"mock", "", make_supervised_options()}, make_experiment<MockExperiment>}}};
  const Communicator communicator;
  const RunOptions run_options{get_path() / "output", get_path(), get_path() / "cache"};
};

}  // namespace ballast::testing
