#include <ballast/core/error.hpp>
#include <ballast/core/threads.hpp>

#include "benchmark_context.hpp"

#include <array>
#include <cstdio>

namespace {

using namespace ballast::bench;

constexpr std::array benchmark_families{
    list_reading_benchmarks,
    list_topology_benchmarks,
    list_learning_benchmarks,
    list_representation_benchmarks,
};

void run_benchmark(std::string_view name, const BenchmarkContext& context) {
  const ballast::ExecutionScope single_thread(1);
  for (const auto list_benchmarks : benchmark_families) {
    for (const Benchmark& benchmark : list_benchmarks()) {
      if (benchmark.name == name) return benchmark.run(context);
    }
  }
  throw ballast::InputError("unknown benchmark '{}'", name);
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3)
    throw ballast::InputError(
        "usage: ballast_bench BENCHMARK DIRECTORY (normally invoked by run.py)");
  run_benchmark(argv[1], BenchmarkContext(argv[2]));
} catch (const std::exception& error) {
  std::fprintf(stderr, "ballast_bench: %s\n", error.what());
  return 1;
}
