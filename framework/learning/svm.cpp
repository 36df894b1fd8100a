#include <ballast/core/error.hpp>
#include <ballast/learning/logged_jobs.hpp>
#include <ballast/learning/svm.hpp>
#include <ballast/parallel/progress.hpp>

#if BALLAST_HAS_LIBSVM
#include <svm.h>
#endif

#include <atomic>
#include <cmath>
#include <mutex>

namespace ballast {
namespace {

constexpr int cache_megabytes = 100;

struct ClassPair {
  size_t first = 0;
  size_t second = 0;
};

std::vector<ClassPair> make_class_pairs(size_t class_count) {
  std::vector<ClassPair> class_pairs;
  for (size_t first = 1; first < class_count; ++first) {
    for (size_t second = 0; second < first; ++second) class_pairs.push_back({first, second});
  }
  return class_pairs;
}

#if BALLAST_HAS_LIBSVM
/// Silences LIBSVM while any thread holds an instance, and then restores its default print
/// function. That is its only process-wide state in use: it calls rand() only for probability
/// estimates and its own cross-validation.
class SilentLibsvmScope {
 public:
  SilentLibsvmScope() {
    const std::scoped_lock lock(mutex);
    if (instance_count++ == 0) svm_set_print_string_function([](const char* /*text*/) {});
  }
  ~SilentLibsvmScope() {
    const std::scoped_lock lock(mutex);
    if (--instance_count == 0) svm_set_print_string_function(nullptr);
  }
  SilentLibsvmScope(const SilentLibsvmScope&) = delete;
  SilentLibsvmScope& operator=(const SilentLibsvmScope&) = delete;

 private:
  static inline std::mutex mutex;
  static inline size_t instance_count = 0;
};
#endif

/// Fits one binary SVM per entry of `costs` to `rows` and their `labels`. Each solution has a dual
/// coefficient for every row of `pairwise_matrix`, followed by the intercept.
std::vector<DoubleVector> solve_binary_svms([[maybe_unused]] const Matrix& pairwise_matrix,
                                            [[maybe_unused]] const Kernel& kernel,
                                            [[maybe_unused]] std::span<const size_t> rows,
                                            [[maybe_unused]] DoubleVector& labels,
                                            [[maybe_unused]] const DoubleVector& costs) {
  require_libsvm();
  std::vector<DoubleVector> solutions;
#if BALLAST_HAS_LIBSVM
  const SilentLibsvmScope silent_scope;
  // LIBSVM's precomputed-kernel row: the 1-based row index, the kernel values, and a sentinel.
  std::vector<svm_node> nodes;
  nodes.reserve(rows.size() * (rows.size() + 2));
  std::vector<svm_node*> row_pointers;
  for (const size_t row : rows) {
    row_pointers.push_back(
        &nodes.emplace_back(svm_node{0, static_cast<double>(row_pointers.size() + 1)}));
    for (int j = 0; const size_t other_row : rows)
      nodes.push_back({++j, kernel(pairwise_matrix(row, other_row))});
    nodes.push_back({-1, 0});
  }
  const svm_problem problem{checked_cast<int>(rows.size()), labels.data(), row_pointers.data()};
  for (const double cost : costs) {
    const svm_parameter solver_parameters{.svm_type = C_SVC,
                                          .kernel_type = PRECOMPUTED,
                                          .cache_size = cache_megabytes,
                                          .eps = 1e-3,
                                          .C = cost,
                                          .shrinking = 1};
    svm_model* model = svm_train(&problem, &solver_parameters);
    DoubleVector& coefficients = solutions.emplace_back(pairwise_matrix.row_count + 1);
    for (int s = 0; s < model->l; ++s)
      coefficients[rows[model->sv_indices[s] - 1]] = model->label[0] * model->sv_coef[0][s];
    coefficients.back() = -model->label[0] * model->rho[0];
    svm_free_and_destroy_model(&model);
  }
#endif
  return solutions;
}

/// A kernel and a training subset, to be fitted for every class pair.
struct Trial {
  Kernel kernel;
  const std::vector<size_t>* training_rows;  // Increasing row indices in the training set.
};

/// The binary SVMs for every combination of class pair, trial and cost.
class SvmSolutions {
 public:
  SvmSolutions(const TrainingSet& training_set, const DistributedMatrix& pairwise_matrix,
               std::vector<Trial> trials, DoubleVector costs)
      : training_set_(training_set),
        trials_(std::move(trials)),
        costs_(std::move(costs)),
        class_pairs_(make_class_pairs(training_set.class_count)) {
    for (const ClassPair class_pair : class_pairs_) {
      std::vector<size_t>& rows = rows_.emplace_back();
      for (size_t row = 0; row < training_set.size(); ++row) {
        if (training_set.get_class_index(row) == class_pair.first ||
            training_set.get_class_index(row) == class_pair.second)
          rows.push_back(row);
      }
      offsets_.push_back(offsets_.back() + trials_.size() * costs_.size() * (rows.size() + 1));
    }
    fit_all(pairwise_matrix);
  }

  /// Returns the rows of a class pair. Its coefficients have an entry for each, then the intercept.
  [[nodiscard]] const std::vector<size_t>& get_rows(size_t pair_index) const {
    return rows_[pair_index];
  }
  [[nodiscard]] std::span<const double> get_coefficients(size_t pair_index, size_t trial_index,
                                                         size_t cost_index) const {
    const size_t coefficient_count = rows_[pair_index].size() + 1;
    return std::span(coefficients_)
        .subspan(
            offsets_[pair_index] + (trial_index * costs_.size() + cost_index) * coefficient_count,
            coefficient_count);
  }

  /// Returns one decision value per class pair. `kernel_values` has an entry for every training
  /// row.
  [[nodiscard]] DoubleVector compute_decision_values(const DoubleVector& kernel_values,
                                                     size_t trial_index, size_t cost_index) const {
    DoubleVector decision_values;
    for (size_t pair_index = 0; pair_index < class_pairs_.size(); ++pair_index) {
      const auto weights = get_coefficients(pair_index, trial_index, cost_index);
      double& decision_value = decision_values.emplace_back(weights.back());
      for (size_t i = 0; i < rows_[pair_index].size(); ++i)
        decision_value += weights[i] * kernel_values[rows_[pair_index][i]];
    }
    return decision_values;
  }

 private:
  // Jobs are ordered by class pair, so that each rank fetches few submatrices, one at a time.
  void fit_all(const DistributedMatrix& pairwise_matrix) {
    // From this size, fetching a submatrix again costs little beside solving on it.
    constexpr size_t min_large_pair_size = 2000;
    const size_t trial_count = trials_.size();
    const size_t job_count = class_pairs_.size() * trial_count;
    const Communicator& communicator = pairwise_matrix.communicator;
    const auto get_max_batch_size = [&](size_t first_job) {
      const size_t remaining_count = trial_count - first_job % trial_count;
      return rows_[first_job / trial_count].size() < min_large_pair_size
                 ? remaining_count
                 : std::min(remaining_count, std::max<size_t>(3, get_thread_count()));
    };
    const auto compute_batch = [&](Range jobs, const ProgressCallback& on_progress) {
      const size_t pair_index = jobs.begin / trial_count;
      const Matrix submatrix = pairwise_matrix.fetch_submatrix(
          jobs.size() > 0 ? rows_[pair_index] : std::vector<size_t>{});
      std::vector<DoubleVector> results(jobs.size());
      const auto fit_job = [&](size_t j) {
        for (const DoubleVector& solution :
             fit_class_pair(pair_index, submatrix, trials_[(jobs.begin + j) % trial_count]))
          results[j].append_range(solution);
      };
      run_with_progress(communicator, jobs.size(), fit_job, on_progress);
      return results;
    };
    coefficients_.resize(offsets_.back());
    const auto store_result = [&](size_t job, std::span<const double> result) {
      std::ranges::copy(
          result, &coefficients_[offsets_[job / trial_count] + job % trial_count * result.size()]);
    };
    LoggedJobs{job_count, own_share(communicator, job_count), get_max_batch_size, compute_batch,
               store_result}
        .run(communicator, training_set_.replay_log, training_set_.on_progress);
  }

  [[nodiscard]] std::vector<DoubleVector> fit_class_pair(size_t pair_index, const Matrix& submatrix,
                                                         const Trial& trial) const {
    std::vector<size_t> training_indices;
    DoubleVector labels;
    for (size_t i = 0; i < submatrix.row_count; ++i) {
      if (!std::ranges::binary_search(*trial.training_rows, rows_[pair_index][i])) continue;
      training_indices.push_back(i);
      labels.push_back(training_set_.get_class_index(rows_[pair_index][i]) ==
                               class_pairs_[pair_index].first
                           ? 1
                           : -1);
    }
    if (!training_indices.empty() && std::ranges::count(labels, labels[0]) < std::ssize(labels))
      return solve_binary_svms(submatrix, trial.kernel, training_indices, labels, costs_);
    // With fewer than two classes present, predict the class that has items.
    DoubleVector constant_classifier(submatrix.row_count + 1);
    constant_classifier.back() = training_indices.empty() ? 0 : labels[0];
    return {costs_.size(), constant_classifier};
  }

  const TrainingSet& training_set_;
  std::vector<Trial> trials_;
  DoubleVector costs_;
  std::vector<ClassPair> class_pairs_;
  std::vector<std::vector<size_t>> rows_;
  std::vector<size_t> offsets_{0};
  DoubleVector coefficients_;
};

// Returns a model with only `kernel` and `cost` set. Ties go to the first width, then the first
// cost.
SvmModel select_hyperparameters(const TrainingSet& training_set,
                                const DistributedMatrix& pairwise_matrix,
                                const SvmOptions& options) {
  const double median_width =
      Kernel::from_median_heuristic(pairwise_matrix, options.kernel_type).width;
  const auto make_kernel = [&](size_t w) {
    return Kernel{options.kernel_type, median_width * options.widths[w]};
  };
  const size_t cost_count = options.costs.size();
  const size_t grid_size = options.widths.size() * cost_count;
  if (grid_size == 1) return {make_kernel(0), options.costs[0]};

  const auto splits = make_stratified_folds(make_labelled_items(training_set), options.fold_count,
                                            training_set.seed.with("folds"));
  std::vector<Trial> trials;
  for (size_t w = 0; w < options.widths.size(); ++w) {
    for (const Split& split : splits) trials.push_back({make_kernel(w), &split.train});
  }
  const SvmSolutions solutions(training_set, pairwise_matrix, trials, options.costs);
  std::vector<size_t> correct_counts(grid_size);
  parallel_for(pairwise_matrix.local_rows.size(), [&](size_t local_index) {
    const size_t row = pairwise_matrix.local_rows.begin + local_index;
    DoubleVector kernel_values(pairwise_matrix.get_column_count());
    for (size_t t = 0; t < trials.size(); ++t) {
      if (!std::ranges::binary_search(splits[t % splits.size()].test, row)) continue;
      std::ranges::transform(pairwise_matrix.get_row(row), kernel_values.begin(), trials[t].kernel);
      for (size_t c = 0; c < cost_count; ++c) {
        const DoubleVector scores = compute_one_versus_one_scores(
            solutions.compute_decision_values(kernel_values, t, c), training_set.class_count);
        if (make_argmax_prediction(scores).value == training_set.targets[row])
          ++std::atomic_ref(correct_counts[t / splits.size() * cost_count + c]);
      }
    }
  });
  for (size_t& count : correct_counts) count = pairwise_matrix.communicator.all_reduce_sum(count);
  const size_t best_index = std::ranges::max_element(correct_counts) - correct_counts.begin();
  return {make_kernel(best_index / cost_count), options.costs[best_index % cost_count]};
}

}  // namespace

void require_libsvm() {
#if !BALLAST_HAS_LIBSVM
  throw InputError(
      "a support vector machine needs LIBSVM, which this build lacks; install libsvm-dev and build "
      "again");
#endif
}

SvmModel fit_svm(const TrainingSet& training_set, const DistributedMatrix& pairwise_matrix,
                 const SvmOptions& options) {
  constexpr double search_time_fraction = 0.9;
  const DoubleVector hyperparameters = training_set.replay_log.get_or_compute([&] {
    const SvmModel selected = select_hyperparameters(
        training_set.make_phase(0, search_time_fraction), pairwise_matrix, options);
    return DoubleVector{selected.kernel.width, selected.cost};
  });
  SvmModel svm{{options.kernel_type, hyperparameters[0]}, hyperparameters[1]};
  const TrainingSet refit_phase = training_set.make_phase(search_time_fraction, 1);
  const auto all_rows = make_iota(training_set.size());
  const SvmSolutions solutions(refit_phase, pairwise_matrix, {{svm.kernel, &all_rows}}, {svm.cost});
  const size_t pair_count = make_class_pairs(training_set.class_count).size();
  const auto for_each_weight = [&](const auto& visit) {
    for (size_t d = 0; d < pair_count; ++d) {
      for (size_t i = 0; const size_t row : solutions.get_rows(d)) {
        if (const double weight = solutions.get_coefficients(d, 0, 0)[i++]; weight != 0)
          visit(d, row, weight);
      }
    }
  };
  std::vector<bool> is_support(all_rows.size());
  for_each_weight(
      [&](size_t /*pair_index*/, size_t row, double /*weight*/) { is_support[row] = true; });
  std::ranges::copy_if(all_rows, std::back_inserter(svm.support_indices),
                       [&](size_t row) { return is_support[row]; });
  const size_t column_count = svm.support_indices.size() + 1;
  Matrix& coefficients = svm.decision_function.coefficients = {
      pair_count, column_count, DoubleVector(pair_count * column_count)};
  for_each_weight([&](size_t pair_index, size_t row, double weight) {
    coefficients
        .values[pair_index * column_count + (std::ranges::lower_bound(svm.support_indices, row) -
                                             svm.support_indices.begin())] = weight;
  });
  for (size_t d = 0; d < pair_count; ++d)
    coefficients.values[(d + 1) * column_count - 1] = solutions.get_coefficients(d, 0, 0).back();
  return svm;
}

MemoryEstimate estimate_svm_memory(const DatasetSize& training_size, const SvmOptions& options) {
  std::vector<size_t> sizes = training_size.class_sizes;
  std::ranges::sort(sizes, std::greater());
  const size_t class_count = sizes.size();
  const size_t entry_count = (sizes.at(0) + sizes.at(1)) * (sizes[0] + sizes[1]);
  const size_t trial_count = options.widths.size() * options.fold_count;
  // The send and receive buffers for the largest class pair's submatrix, plus, for each thread,
  // LIBSVM's copy at 16 bytes per entry and its kernel cache.
  constexpr size_t cache_bytes = size_t{cache_megabytes} << 20;
  const size_t solver_bytes =
      16 * entry_count + std::min(get_thread_count(), trial_count) *
                             (16 * entry_count + std::min(4 * entry_count, cache_bytes));
  const size_t coefficient_count =
      (2 * trial_count * options.costs.size() * class_count + 3 * class_count * class_count / 2) *
      training_size.item_count;
  // The log holds half of the pairwise matrix, and is copied when it grows and when it is saved.
  const size_t item_count = training_size.item_count;
  const size_t logged_count = item_count > max_logged_matrix_size ? 0 : item_count * item_count / 2;
  return {.replicated_bytes =
              solver_bytes + sizeof(double) * (coefficient_count + 3 * logged_count)};
}

DoubleVector compute_one_versus_one_scores(std::span<const double> decision_values,
                                           size_t class_count) {
  DoubleVector scores(class_count);
  DoubleVector decision_sums(class_count);
  for (size_t d = 0; const auto [first, second] : make_class_pairs(class_count)) {
    const double decision_value = decision_values[d++];
    ++scores[decision_value > 0 ? first : second];
    decision_sums[first] += decision_value;
    decision_sums[second] -= decision_value;
  }
  for (size_t k = 0; k < class_count; ++k)
    scores[k] += decision_sums[k] / (2 * (1 + std::abs(decision_sums[k])));
  return scores;
}

}  // namespace ballast
