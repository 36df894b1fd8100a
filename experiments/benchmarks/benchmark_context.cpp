#include "benchmark_context.hpp"

#include <algorithm>
#include <array>
#include <ctime>
#include <fstream>

namespace ballast::bench {

DoubleVector BenchmarkContext::read_doubles(const std::string& name) const {
  DoubleVector values(std::filesystem::file_size(get_path(name)) / sizeof(double));
  std::ifstream in(get_path(name), std::ios::binary);
  in.exceptions(std::ios::failbit);
  in.read(reinterpret_cast<char*>(values.data()),
          checked_cast<std::streamsize>(values.size() * sizeof(double)));
  return values;
}

size_t BenchmarkContext::read_count(const std::string& name) const {
  return static_cast<size_t>(read_doubles(name).at(0));
}

std::vector<Measure> BenchmarkContext::read_measures(const std::string& name) const {
  const DoubleVector shapes = read_doubles(name + ".shapes");
  const DoubleVector points = read_doubles(name + ".points");
  const DoubleVector weights = read_doubles(name + ".weights");
  std::vector<Measure> measures;
  const double* point = points.data();
  const double* weight = weights.data();
  for (size_t i = 0; i < shapes.size(); i += 2) {
    const auto size = static_cast<size_t>(shapes[i]);
    const auto dimension = static_cast<size_t>(shapes[i + 1]);
    measures.push_back({dimension, {point, point + size * dimension}, {weight, weight + size}});
    point += size * dimension;
    weight += size;
  }
  return measures;
}

void BenchmarkContext::measure_time(const std::function<void()>& work) const {
  double min_seconds = infinity;
  for (size_t remaining_repeats = read_count("repeats"); remaining_repeats > 0;
       --remaining_repeats) {
    const std::clock_t start = std::clock();
    work();
    min_seconds = std::min(min_seconds, divide_as_double(std::clock() - start, CLOCKS_PER_SEC));
  }
  write("seconds", std::array{min_seconds});
}

void BenchmarkContext::write(const std::string& name, std::span<const double> values) const {
  std::ofstream out(get_path(name), std::ios::binary);
  out.exceptions(std::ios::failbit | std::ios::badbit);
  out.write(reinterpret_cast<const char*>(values.data()),
            checked_cast<std::streamsize>(values.size_bytes()));
  out.close();
}

void BenchmarkContext::write(const std::string& name, const std::vector<Measure>& measures) const {
  DoubleVector shapes;
  DoubleVector points;
  DoubleVector weights;
  for (const Measure& measure : measures) {
    shapes.push_back(static_cast<double>(measure.size()));
    shapes.push_back(static_cast<double>(measure.dimension));
    points.append_range(measure.coordinates);
    weights.append_range(measure.weights);
  }
  write(name + ".shapes", shapes);
  write(name + ".points", points);
  write(name + ".weights", weights);
}

}  // namespace ballast::bench
