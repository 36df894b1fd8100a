// Classifies rings and discs by their persistence diagrams, and tests whether the classes differ.
// It gives the same output as a single process and under mpirun.
#include <ballast/ballast.hpp>

#include <cmath>
#include <iostream>
#include <numbers>

namespace {

bool is_ring(size_t index) { return index % 2 == 0; }

const char* get_label(size_t index) { return is_ring(index) ? "ring" : "disc"; }

ballast::Measure generate_cloud(size_t index) {
  ballast::Random random(ballast::Seed(100).with(index));
  ballast::Measure cloud{.dimension = 2};
  while (cloud.size() < 60) {
    const double radius = std::sqrt(random.uniform(is_ring(index) ? 0.7 : 0, 1));
    const double angle = random.uniform(0, 2 * std::numbers::pi);
    cloud.add({radius * std::cos(angle), radius * std::sin(angle)});
  }
  return cloud;
}

void run_example(const ballast::Communicator& communicator) {
  // Each rank holds only its local items.
  ballast::Sample sample;
  const ballast::Range local_range = ballast::own_share(communicator, 40);
  for (size_t i = local_range.begin; i < local_range.end; ++i)
    sample.add(generate_cloud(i), get_label(i));

  // No field of the context changes a result. A default Context is this process alone: a program
  // that uses it needs neither `with_ranks` nor MPI.
  const auto print_progress = [&](double progress) {
    if (communicator.is_root())
      std::cerr << '\r' << std::lround(100 * progress) << (progress < 1 ? "%" : "%\n");
  };
  const ballast::Context context{
      .communicator = communicator, .thread_count = 2, .on_progress = print_progress};

  const std::string pipeline = "[{type: cech, dimensions: [1]}]";
  const auto model = ballast::FittedModel::fit(
      context, sample, {.pipeline = pipeline, .model = "{type: bba, rounds: 5}"});
  const auto test_result = ballast::permutation_test(context, sample, {.pipeline = pipeline});
  if (!communicator.is_root()) return;

  model.save("rings.h5");
  const auto loaded_model = ballast::FittedModel::load("rings.h5");
  size_t correct_count = 0;
  for (size_t i = 40; i < 60; ++i)
    correct_count += loaded_model.predict(generate_cloud(i)).label == get_label(i) ? 1 : 0;
  std::cout << "correct: " << correct_count << " of 20\np-value: " << test_result.p_value
            << "\nstatistic: " << test_result.statistic << '\n';
}

}  // namespace

int main() { return ballast::with_ranks(run_example); }
