#include <ballast/learning/internal_validation.hpp>
#include <ballast/statistics/metrics.hpp>

namespace ballast {

ChanceTest test_held_out_predictions(const Objective& objective, const HeldOutPredictions& held_out,
                                     std::span<const size_t> groups, size_t fold_count) {
  const size_t output_count = objective.get_output_count();
  FoldPredictions predictions{
      .y_true = held_out.targets,
      .y_baseline = DoubleVector(groups.size(), compute_mean_and_stddev(held_out.targets).mean)};
  for (size_t row = 0; row < groups.size(); ++row) {
    predictions.y_pred.push_back(objective.predict_value(
        std::span(held_out.raw_scores).subspan(row * output_count, output_count)));
  }
  return run_chance_test(predictions, groups, objective.get_class_count(), fold_count > 1);
}

// A region is preceded by its length, and a fold ends with a length of 0.
DoubleVector pack_fold_regions(std::span<const std::vector<Region>> fold_regions) {
  DoubleVector values;
  for (const std::vector<Region>& regions : fold_regions) {
    for (const Region& region : regions) {
      const DoubleVector packed = pack_region(region);
      values.push_back(static_cast<double>(packed.size()));
      values.append_range(packed);
    }
    values.push_back(0);
  }
  return values;
}

std::vector<std::vector<Region>> unpack_fold_regions(std::span<const double> values,
                                                     const Channels& channels) {
  std::vector<std::vector<Region>> fold_regions(1);
  while (!values.empty()) {
    const auto length = static_cast<size_t>(values.front());
    if (length == 0) {
      fold_regions.emplace_back();
    } else {
      fold_regions.back().push_back(unpack_region(values.subspan(1, length), channels));
    }
    values = values.subspan(1 + length);
  }
  fold_regions.pop_back();
  return fold_regions;
}

}  // namespace ballast
