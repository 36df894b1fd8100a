#include <ballast/learning/predictor.hpp>
#include <ballast/parallel/progress.hpp>

namespace ballast {

TrainingSet TrainingSet::make_phase(double begin, double end) const {
  TrainingSet phase = *this;
  phase.on_progress = scale_progress(on_progress, begin, end);
  return phase;
}

DoubleVector TrainingSet::compute_class_sizes() const {
  DoubleVector sizes(class_count);
  for (size_t row = 0; row < size(); ++row) ++sizes[get_class_index(row)];
  return sizes;
}

}  // namespace ballast
