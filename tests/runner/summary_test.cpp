#include <ballast/runner/summary.hpp>

#include "runner/study_fixture.hpp"

using namespace ballast;
using namespace ballast::testing;

namespace {

std::string summarise_mock_tasks(const Plan& plan) {
  Summary summary(plan);
  TaskContext context{Communicator()};
  for (const PlannedSweepPoint& planned : plan.sweep_points) {
    for (const PlannedTask& task : planned.tasks) {
      DataTree task_result = planned.experiment->run(task.task, context);
      summary.add(task, task_result);
    }
  }
  return summary.as_csv();
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(summary_test, StudyFixture)

BOOST_AUTO_TEST_CASE(summary_averages_tasks_without_predictions) {
  // The values 0, 1, 10 and 11 have the sample variance 101 / 3.
  const std::string csv = summarise_mock_tasks(make_plan());
  check_contains(csv, {"case,metric,mean,std,runs\n0,value,5.5,5.80229", ",4\n"});
}

BOOST_AUTO_TEST_CASE(summary_has_empty_row_for_missing_data) {
  check_contains(summarise_mock_tasks(make_plan({"sweep.dataset.path=[missing.csv, clouds.csv]"})),
                 {"\n0,missing.csv,value,,,0\n1,clouds.csv,value,5.5,"});
}

BOOST_AUTO_TEST_CASE(summary_pools_folds_of_unequal_size) {
  // The folds have the accuracies 0 and 1, whose unweighted mean is not the pooled 0.75.
  const std::vector<FoldPredictions> folds{{{0}, {1}, {0}, {0, 1}},
                                           {{0, 1, 1}, {0, 1, 1}, {0, 0, 0}, {1, 0, 0, 1, 0, 1}}};
  const Plan plan = make_plan();
  Summary summary(plan);
  for (const PlannedTask& task : plan.list_distinct_tasks()) {
    DataTree task_result;
    add_fold_predictions(task_result, folds.at(task.task.fold), {"healthy", "ill"}, 1);
    summary.add(task, task_result);
  }
  check_contains(summary.as_csv(), {"\n0,accuracy,0.75,0,4,ill\n"});
}

BOOST_AUTO_TEST_SUITE_END()
