#pragma once

#include <ballast/core/data_tree.hpp>
#include <ballast/measure/measure.hpp>

#include <filesystem>
#include <functional>

namespace ballast::bench {

/// Input and output of one benchmark. The driver, run.py, writes the input to `directory` as binary
/// files of doubles, and reads the output and the elapsed time from there.
class BenchmarkContext {
 public:
  explicit BenchmarkContext(std::filesystem::path directory) : directory_(std::move(directory)) {}

  [[nodiscard]] DoubleVector read_doubles(const std::string& name) const;
  [[nodiscard]] size_t read_count(const std::string& name) const;
  [[nodiscard]] std::vector<Measure> read_measures(const std::string& name) const;
  /// Returns the path of the file `name`, for input in another format.
  [[nodiscard]] std::filesystem::path get_path(const std::string& name) const {
    return directory_ / name;
  }

  /// Runs `work` repeatedly and writes the minimum CPU time to the file "seconds".
  void measure_time(const std::function<void()>& work) const;

  void write(const std::string& name, std::span<const double> values) const;
  void write(const std::string& name, const std::vector<Measure>& measures) const;

 private:
  std::filesystem::path directory_;
};

struct Benchmark {
  std::string_view name;
  void (*run)(const BenchmarkContext&);
};

using BenchmarkList = std::vector<Benchmark>;

// Each benchmark family is defined in its own source file.
BenchmarkList list_reading_benchmarks();
BenchmarkList list_topology_benchmarks();
BenchmarkList list_learning_benchmarks();
BenchmarkList list_representation_benchmarks();

}  // namespace ballast::bench
