#include <ballast/core/error.hpp>
#include <ballast/core/threads.hpp>
#include <ballast/learning/linear_models.hpp>
#include <ballast/learning/logged_jobs.hpp>
#include <ballast/learning/solver_scopes.hpp>
#include <ballast/representations/simd.hpp>
#include <ballast/statistics/bands.hpp>

#if BALLAST_HAS_LIBLINEAR
#include <linear.h>
#endif

#include <cmath>
#include <mutex>

namespace ballast {
namespace {

// Logit for a class with no or all training items. exp(700) does not overflow a double.
constexpr double max_logit = 700;

/// Maps each feature x to (x - mean) * inverse_scale.
struct StandardScaler {
  DoubleVector means;
  DoubleVector inverse_scales;

  StandardScaler(const Matrix& vectors, std::span<const LabelledItem> labelled_items)
      : means(compute_mean_row(vectors, labelled_items)), inverse_scales(vectors.column_count) {
    DoubleVector variances(vectors.column_count);
    for (size_t i = 0; i < vectors.row_count; ++i) {
      for (size_t j = 0; j < vectors.column_count; ++j)
        variances[j] += divide_as_double(std::pow(vectors(i, j) - means[j], 2), vectors.row_count);
    }
    // Near-constant features, such as the far tail of a Gaussian, are zeroed instead of amplified.
    const double min_variance = variances.empty() ? 0 : 1e-12 * std::ranges::max(variances);
    for (size_t j = 0; j < vectors.column_count; ++j) {
      if (variances[j] > std::max(min_variance, 1e-24 * means[j] * means[j]))
        inverse_scales[j] = 1 / std::sqrt(variances[j]);
    }
  }

  /// Converts `coefficients` for standardised features to those for unscaled features.
  [[nodiscard]] DoubleVector unscale_coefficients(DoubleVector coefficients) const {
    for (size_t j = 0; j < means.size(); ++j) {
      coefficients[j] *= inverse_scales[j];
      coefficients.back() -= coefficients[j] * means[j];
    }
    return coefficients;
  }
};

#if BALLAST_HAS_LIBLINEAR
// Restores the process-wide state that LIBLINEAR uses. The caller holds `solver_mutex`.
model* train_liblinear(const problem& data, const parameter& solver_parameters, Seed seed) {
  const SeededRandScope rand_scope(static_cast<unsigned>(seed.get_value()));
  const SerialBlasScope blas_scope;
  // The print function has no getter; null restores the default.
  set_print_string_function([](const char* /*text*/) {});
  model* const fitted_model = train(&data, &solver_parameters);
  set_print_string_function(nullptr);
  return fitted_model;
}

// Returns the weights and the intercept of the log-odds of label +1.
DoubleVector solve_logistic(const Matrix& vectors, const StandardScaler& scaler,
                            DoubleVector labels, const LogisticOptions& options, Seed seed) {
  // The lock also covers the copy of `vectors`, so that only one copy exists at a time.
  static std::mutex solver_mutex;
  const std::scoped_lock lock(solver_mutex);
  const int column_count = checked_cast<int>(vectors.column_count + 1);
  std::vector<std::vector<feature_node>> rows(vectors.row_count);
  std::vector<feature_node*> row_pointers;
  for (size_t i = 0; i < vectors.row_count; ++i) {
    for (size_t j = 0; j < vectors.column_count; ++j) {
      if (scaler.inverse_scales[j] == 0) continue;
      rows[i].push_back(
          {checked_cast<int>(j + 1), (vectors(i, j) - scaler.means[j]) * scaler.inverse_scales[j]});
    }
    rows[i].insert(rows[i].end(), {{column_count, 1}, {-1, 0}});
    row_pointers.push_back(rows[i].data());
  }
  const problem data{checked_cast<int>(vectors.row_count), column_count, labels.data(),
                     row_pointers.data(), 1};
  parameter solver_parameters{};
  solver_parameters.solver_type = options.use_l1_penalty ? L1R_LR : L2R_LR;
  solver_parameters.eps = 1e-3;
  solver_parameters.C = options.cost;
#if LIBLINEAR_VERSION >= 240
  solver_parameters.regularize_bias = 1;
#endif
  model* fitted_model = train_liblinear(data, solver_parameters, seed);
  DoubleVector coefficients(fitted_model->w, fitted_model->w + column_count);
  for (double& coefficient : coefficients) coefficient *= fitted_model->label[0];
  free_and_destroy_model(&fitted_model);
  return coefficients;
}
#else
DoubleVector solve_logistic(const Matrix& /*vectors*/, const StandardScaler& /*scaler*/,
                            const DoubleVector& /*labels*/, const LogisticOptions& /*options*/,
                            Seed /*seed*/) {
  require_liblinear();
  return {};
}
#endif

}  // namespace

void require_liblinear() {
#if !BALLAST_HAS_LIBLINEAR
  throw InputError(
      "logistic regression needs LIBLINEAR, which this build lacks; install liblinear-dev and "
      "build again");
#endif
}

DoubleVector LinearDecisionFunction::operator()(std::span<const double> vector) const {
  if (vector.size() + 1 != coefficients.column_count)
    throw InputError("corrupt model: {} coefficients per function, expected {} for {} features",
                     coefficients.column_count, vector.size() + 1, vector.size());
  DoubleVector scores(coefficients.row_count);
  for (size_t k = 0; k < coefficients.row_count; ++k)
    scores[k] = simd::dot(coefficients.get_row(k).data(), vector.data(), vector.size()) +
                coefficients.get_row(k).back();
  return scores;
}

LinearDecisionFunction LinearDecisionFunction::load(const DataTree& tree, size_t function_count) {
  const size_t column_count =
      tree.get_doubles("terms").size() / std::max<size_t>(function_count, 1);
  return {{function_count, column_count, tree.get_doubles("terms", function_count * column_count)}};
}

DataTree LinearDecisionFunction::save() const {
  return {.arrays = {{"terms", Matrix(coefficients).to_array()}}};
}

std::vector<LabelledItem> make_labelled_items(const TrainingSet& training_set) {
  std::vector<LabelledItem> labelled_items(training_set.size());
  for (size_t row = 0; row < labelled_items.size(); ++row)
    labelled_items[row] = {row, training_set.get_class_index(row),
                           training_set.groups.empty() ? row : training_set.groups[row]};
  return labelled_items;
}

Prediction make_argmax_prediction(DoubleVector scores) {
  const auto best_class = static_cast<double>(std::ranges::max_element(scores) - scores.begin());
  return {best_class, std::move(scores)};
}

// With c the overall mean and m the class mean: (|x - c|^2 - |x - m|^2) / 2 = (x - (m + c) / 2) .
// (m - c).
LinearDecisionFunction fit_nearest_mean(const TrainingSet& training_set,
                                        const DistributedMatrix& vectors) {
  const auto labelled_items = make_labelled_items(training_set);
  const Matrix local_columns = vectors.fetch_local_columns();
  const DoubleVector overall_mean =
      vectors.communicator.all_gather(compute_mean_row(local_columns, labelled_items));
  Matrix coefficients{training_set.class_count, vectors.get_column_count() + 1};
  for (const auto& class_items : group_by_class(labelled_items, training_set.class_count)) {
    const DoubleVector mean =
        vectors.communicator.all_gather(compute_mean_row(local_columns, class_items));
    double intercept = class_items.empty() ? std::numeric_limits<double>::lowest() / 2 : 0;
    for (size_t j = 0; j < mean.size(); ++j)
      intercept -= coefficients.values.emplace_back(mean[j] - overall_mean[j]) *
                   (mean[j] + overall_mean[j]) / 2;
    coefficients.values.push_back(intercept);
  }
  return {std::move(coefficients)};
}

LinearDecisionFunction fit_logistic(const TrainingSet& training_set, const Matrix& vectors,
                                    const LogisticOptions& options) {
  const StandardScaler scaler(vectors, make_labelled_items(training_set));
  const auto fit_one_versus_all = [&](size_t k) {
    DoubleVector labels(training_set.size());
    for (size_t row = 0; row < labels.size(); ++row)
      labels[row] = training_set.get_class_index(row) == k ? 1 : -1;
    if (std::ranges::count(labels, labels[0]) < std::ssize(labels))
      return scaler.unscale_coefficients(
          solve_logistic(vectors, scaler, labels, options, training_set.seed.with(k)));
    DoubleVector coefficients(vectors.column_count + 1);
    coefficients.back() = labels[0] * max_logit;
    return coefficients;
  };
  const bool is_binary = training_set.class_count == 2;
  const Communicator& communicator = training_set.items.communicator;
  const size_t problem_count = is_binary ? 1 : training_set.class_count;
  Matrix coefficients{problem_count, vectors.column_count + 1,
                      DoubleVector(problem_count * (vectors.column_count + 1))};
  const auto compute_batch = [&](Range classes, const ProgressCallback& /*on_progress*/) {
    std::vector<DoubleVector> results(classes.size());
    run_with_progress(communicator, classes.size(),
                      [&](size_t i) { results[i] = fit_one_versus_all(classes.begin + i); });
    return results;
  };
  const auto store_result = [&](size_t k, std::span<const double> result) {
    std::ranges::copy(result, &coefficients.values[k * coefficients.column_count]);
  };
  // A process runs one call of LIBLINEAR at a time.
  LoggedJobs{problem_count, own_share(communicator, problem_count),
             [](size_t /*first_job*/) { return size_t{1}; }, compute_batch, store_result}
      .run(communicator, training_set.replay_log, training_set.on_progress);
  if (is_binary) {
    for (size_t j = 0; j < coefficients.column_count; ++j)
      coefficients.values.push_back(-coefficients(0, j));
    coefficients.row_count = 2;
  }
  return {std::move(coefficients)};
}

DoubleVector compute_one_versus_all_probabilities(DoubleVector log_odds) {
  double total = 0;
  for (double& value : log_odds) total += value = 1 / (1 + std::exp(std::min(-value, max_logit)));
  for (double& value : log_odds) value /= total;
  return log_odds;
}

}  // namespace ballast
