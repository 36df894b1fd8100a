#include "estimators/labelled_data.hpp"

#include <algorithm>

using namespace ballast;
using namespace ballast::testing;

BOOST_AUTO_TEST_CASE(every_model_reports_increasing_progress) {
  LabelledData data(make_diagram_channel("H1", ""), 40, 1, [](size_t /*index*/, Random& random) {
    return counting_measure(2, {random.uniform(), random.uniform(1, 2)});
  });
  for (const std::string model :
       {"svm", "logistic", "nearest_mean", "bba", "{type: smooth, rounds: 3}",
        "{method: forest, boxes: 100, rounds: 10}", "{representation: entropy, rounds: 10}"}) {
    DoubleVector progress_values;
    data.on_progress = [&](double progress) { progress_values.push_back(progress); };
    std::ignore = data.fit_model(model);
    const auto is_partial = [](double progress) { return 0 < progress && progress < 1; };
    BOOST_TEST((std::ranges::any_of(progress_values, is_partial) &&
                std::ranges::is_sorted(progress_values)),
               model);
  }
}
