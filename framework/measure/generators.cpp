#include <ballast/measure/generators.hpp>

#include <cmath>
#include <numbers>

namespace ballast {
namespace {

double sample_angle(Random& random) { return random.uniform(0, 2 * std::numbers::pi); }
double sample_exponential(Random& random) { return -std::log(1 - random.uniform()); }
double compute_fractional_part(double value) { return value - std::floor(value); }

}  // namespace

Measure sample_orbit(size_t point_count, double rate, Random& random) {
  std::vector<double> coordinates(2 * point_count);
  double x = random.uniform();
  double y = random.uniform();
  for (size_t i = 0; i < point_count; ++i) {
    coordinates[2 * i] = x;
    coordinates[2 * i + 1] = y;
    x = compute_fractional_part(x + rate * y * (1 - y));
    y = compute_fractional_part(y + rate * x * (1 - x));
  }
  return counting_measure(2, std::move(coordinates));
}

Measure sample_sphere(size_t point_count, double radius, Random& random) {
  Measure sphere{3};
  while (sphere.size() < point_count) {
    // Archimedes: the height of a uniform point is uniform.
    const double height = random.uniform(-1, 1);
    const double axis_distance = radius * std::sqrt(1 - height * height);
    const double longitude = sample_angle(random);
    sphere.add({axis_distance * std::cos(longitude), axis_distance * std::sin(longitude),
                radius * height});
  }
  return sphere;
}

Measure sample_torus(size_t point_count, double radius, double tube_radius, Random& random) {
  Measure torus{3};
  while (torus.size() < point_count) {
    // The area element is proportional to the distance from the axis.
    const double latitude = sample_angle(random);
    const double axis_distance = radius + tube_radius * std::cos(latitude);
    if (random.uniform(0, radius + tube_radius) > axis_distance) continue;
    const double longitude = sample_angle(random);
    torus.add({axis_distance * std::cos(longitude), axis_distance * std::sin(longitude),
               tube_radius * std::sin(latitude)});
  }
  return torus;
}

Measure sample_poisson(double mean_point_count, double radius, Random& random) {
  // From the centre outwards, the expected counts within each point's circle are the arrival times
  // of a Poisson process of rate 1.
  Measure disc{2};
  for (double arrival_time = sample_exponential(random); arrival_time < mean_point_count;
       arrival_time += sample_exponential(random)) {
    const double distance = radius * std::sqrt(arrival_time / mean_point_count);
    const double direction = sample_angle(random);
    disc.add({distance * std::cos(direction), distance * std::sin(direction)});
  }
  return disc;
}

// The density is a mixture of 1 and 2x; the square root of a uniform variate has density 2x.
Measure sample_cube(size_t point_count, size_t dimension, double tilt, Random& random) {
  std::vector<double> coordinates(point_count * dimension);
  for (double& coordinate : coordinates) {
    const bool is_tilted = random.uniform() < tilt;
    coordinate = is_tilted ? std::sqrt(random.uniform()) : random.uniform();
  }
  return counting_measure(dimension, std::move(coordinates));
}

void add_noise(Measure& measure, double stddev, Random& random) {
  if (stddev == 0) return;
  for (double& coordinate : measure.coordinates) coordinate += stddev * random.normal();
}

}  // namespace ballast
