// Two threads fit, predict, test, save and load at once, and each must get the results of a run on
// its own. It needs neither Boost nor MPI, so that it also runs under ThreadSanitizer and against
// the installed library.
//
// Usage: two_fits OUTPUT_DIRECTORY
#include "samples.hpp"

#include <cstdio>
#include <future>

using namespace ballast;
using namespace ballast::testing;

namespace {

struct Results {
  DataTree model;
  DoubleVector scores;
  DoubleVector null_distribution;

  bool operator==(const Results&) const = default;
};

Results compute_results(FitOptions options, std::uint64_t seed,
                        const std::filesystem::path& directory) {
  options.seed = seed;
  const Context context{.thread_count = 2};
  const Sample sample = make_ring_sample({100 * seed, 100 * seed + 24});
  const std::filesystem::path model_file = directory / fmt::format("two-fits-{}.h5", seed);
  FittedModel::fit(context, sample, options).save(model_file);
  const FittedModel model = FittedModel::load(model_file);
  std::filesystem::remove(model_file);

  Results results{model.to_tree()};
  size_t correct_count = 0;
  for (size_t i = 0; const Answer& answer : model.predict(context, make_ring_sample({0, 20}))) {
    correct_count += answer.label == get_parity_label(i++) ? 1 : 0;
    results.scores.append_range(answer.scores);
  }
  if (correct_count < 15)
    throw std::runtime_error(fmt::format("{}: {} of 20 are correct", options.model, correct_count));
  results.null_distribution =
      permutation_test(context, sample, {.pipeline = "[cech]", .permutations = 19})
          .null_distribution;
  return results;
}

void check_concurrent_fits(const FitOptions& options, const std::filesystem::path& directory) {
  // The concurrent calls come first, so that they also cover lazy initialisation.
  auto first = std::async(std::launch::async, compute_results, options, 1, directory);
  auto second = std::async(std::launch::async, compute_results, options, 2, directory);
  const std::array concurrent_results{first.get(), second.get()};
  if (concurrent_results !=
      std::array{compute_results(options, 1, directory), compute_results(options, 2, directory)})
    throw std::runtime_error(options.model + ": concurrent and sequential results differ");
  fmt::print("equal: {}\n", options.model);
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) throw std::runtime_error("usage: two_fits OUTPUT_DIRECTORY");
  for (const FitOptions& options : list_model_options()) check_concurrent_fits(options, argv[1]);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "two_fits: %s\n", error.what());
  return 1;
}
