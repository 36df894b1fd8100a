#include <ballast/core/summation.hpp>
#include <ballast/representations/frechet_mean.hpp>
#include <ballast/representations/gaussian_field.hpp>
#include <ballast/representations/heat_map.hpp>
#include <ballast/representations/landscape.hpp>
#include <ballast/representations/sliced_wasserstein.hpp>
#include <ballast/representations/vectorisations.hpp>

#include "benchmark_context.hpp"

#include <gudhi/Persistence_landscape.h>

namespace ballast::bench {
namespace {

using GudhiLandscape = Gudhi::Persistence_representations::Persistence_landscape;

// Timings start from raw diagrams unless a benchmark states otherwise.
template <class Factory>
auto make_representations(const std::vector<Measure>& diagrams,
                          const Factory& make_representation) {
  std::vector<std::invoke_result_t<Factory, Barcode>> representations;
  representations.reserve(diagrams.size());
  for (const Measure& diagram : diagrams)
    representations.push_back(make_representation(Barcode(diagram)));
  return representations;
}

void time_vectors(const BenchmarkContext& context,
                  const std::function<SampledFunction(const Barcode&)>& make_representation) {
  const auto diagrams = context.read_measures("diagrams");
  std::vector<SampledFunction> vectors;
  context.measure_time([&] { vectors = make_representations(diagrams, make_representation); });
  DoubleVector values;
  for (const SampledFunction& vector : vectors) values.append_range(vector.to_vector());
  context.write("values", values);
}

// Times the strictly lower triangle of the pairwise matrix.
template <class Factory, class PairFunction>
void time_pairs(const BenchmarkContext& context, const Factory& make_representation,
                const PairFunction& compute_entry) {
  const auto diagrams = context.read_measures("diagrams");
  DoubleVector values;
  context.measure_time([&] {
    const auto representations = make_representations(diagrams, make_representation);
    values.clear();
    for (size_t i = 0; i < representations.size(); ++i) {
      for (size_t j = 0; j < i; ++j)
        values.push_back(compute_entry(representations[i], representations[j]));
    }
  });
  context.write("values", values);
}

constexpr auto compute_l1_distance = [](const auto& a, const auto& b) { return a.distance(b, 1); };

void benchmark_image(const BenchmarkContext& context) {
  const Grid axis_grid{0, context.read_doubles("end")[0], 40};
  const HeatMapOptions options{.x = axis_grid,
                               .y = axis_grid,
                               .ordinate = Ordinate::persistence,
                               .bandwidth = context.read_doubles("bandwidth")[0]};
  time_vectors(context, [&](const Barcode& bars) { return compute_heat_map(bars, options); });
}

void benchmark_grid_landscape(const BenchmarkContext& context) {
  const Grid grid{0, context.read_doubles("end")[0], 100};
  time_vectors(context, [&](const Barcode& bars) { return compute_grid_landscape(bars, grid, 5); });
}

void benchmark_sliced_wasserstein(const BenchmarkContext& context) {
  time_pairs(
      context, [](const Barcode& bars) { return SlicedWassersteinProjection(bars, 10); },
      compute_l1_distance);
}

void benchmark_weighted_gaussian(const BenchmarkContext& context) {
  const double bandwidth = context.read_doubles("bandwidth")[0];
  time_pairs(
      context,
      [&](const Barcode& bars) {
        return GaussianField::make_weighted(bars, bandwidth, &Bar::get_length);
      },
      std::mem_fn(&GaussianField::scalar_product));
}

void benchmark_scale_space(const BenchmarkContext& context) {
  const double bandwidth = context.read_doubles("bandwidth")[0];
  time_pairs(
      context,
      [&](const Barcode& bars) { return GaussianField::make_scale_space(bars, bandwidth); },
      std::mem_fn(&GaussianField::scalar_product));
}

void benchmark_fisher(const BenchmarkContext& context) {
  const double bandwidth = context.read_doubles("bandwidth")[0];
  const auto support = FisherDensity::Support::points;
  time_pairs(
      context, [&](const Barcode& bars) { return FisherDensity(bars, bandwidth, support); },
      compute_l1_distance);
}

void benchmark_bottleneck(const BenchmarkContext& context) {
  time_pairs(context, [](Barcode bars) { return bars; }, compute_bottleneck_distance);
}

void benchmark_wasserstein(const BenchmarkContext& context) {
  time_pairs(
      context, [](Barcode bars) { return bars; },
      [](const Barcode& a, const Barcode& b) {
        return compute_wasserstein_distance(a, b, {.relative_error = 0.01});
      });
}

void benchmark_frechet_mean(const BenchmarkContext& context) {
  const auto diagrams = context.read_measures("diagrams");
  FrechetMeanEstimate best;
  context.measure_time([&] {
    const auto barcodes = make_representations(diagrams, [](Barcode bars) { return bars; });
    std::vector<const Barcode*> operands;
    operands.reserve(barcodes.size());
    for (const Barcode& barcode : barcodes) operands.push_back(&barcode);
    for (size_t restart = 0; restart < choose_frechet_restart_count(operands); ++restart) {
      FrechetMeanEstimate estimate = estimate_frechet_mean(operands, Seed(restart));
      if (restart == 0 ||
          sum_sequentially(estimate.squared_costs) < sum_sequentially(best.squared_costs))
        best = std::move(estimate);
    }
  });
  context.write("values", best.diagram.coordinates);
}

Landscape compute_mean_landscape(const std::vector<Landscape>& landscapes) {
  return compute_average(landscapes);
}

GudhiLandscape compute_mean_landscape(std::vector<GudhiLandscape>& landscapes) {
  std::vector<GudhiLandscape*> pointers;
  pointers.reserve(landscapes.size());
  for (GudhiLandscape& landscape : landscapes) pointers.push_back(&landscape);
  GudhiLandscape mean;
  mean.compute_average(pointers);
  return mean;
}

// GUDHI's exact landscapes exist only in C++, so both implementations run here. Step 0 builds the
// landscapes, step 1 computes the distances between consecutive ones, and step 2 computes their
// mean.
template <class Factory>
void time_exact_landscapes(const BenchmarkContext& context, const Factory& make_representation) {
  const auto diagrams = context.read_measures("diagrams");
  std::vector<std::invoke_result_t<Factory, Measure>> landscapes;
  typename decltype(landscapes)::value_type mean;
  DoubleVector values(diagrams.size());
  const std::array<std::function<void()>, 3> steps{
      [&] {
        landscapes.clear();
        for (const Measure& diagram : diagrams) landscapes.push_back(make_representation(diagram));
      },
      [&] {
        for (size_t i = 1; i < landscapes.size(); ++i)
          values[i] = landscapes[i].distance(landscapes[i - 1], 2);
      },
      [&] { mean = compute_mean_landscape(landscapes); }};
  for (const auto& step : steps) step();
  context.measure_time(steps.at(context.read_count("step")));
  values[0] = mean.distance(landscapes[0], 2);
  context.write("values", values);
}

void benchmark_exact_landscape(const BenchmarkContext& context) {
  time_exact_landscapes(context,
                        [](const Measure& diagram) { return Landscape(Barcode(diagram)); });
}

void benchmark_gudhi_landscape(const BenchmarkContext& context) {
  time_exact_landscapes(context, [](const Measure& diagram) {
    std::vector<std::pair<double, double>> bars(diagram.size());
    for (size_t i = 0; i < bars.size(); ++i)
      bars[i] = {diagram.get_point(i)[0], diagram.get_point(i)[1]};
    return GudhiLandscape(bars);
  });
}

}  // namespace

BenchmarkList list_representation_benchmarks() {
  return {{"image", benchmark_image},
          {"grid_landscape", benchmark_grid_landscape},
          {"exact_landscape", benchmark_exact_landscape},
          {"peer_landscape", benchmark_gudhi_landscape},
          {"sliced_wasserstein", benchmark_sliced_wasserstein},
          {"weighted_gaussian", benchmark_weighted_gaussian},
          {"scale_space", benchmark_scale_space},
          {"fisher", benchmark_fisher},
          {"frechet_mean", benchmark_frechet_mean},
          {"bottleneck", benchmark_bottleneck},
          {"wasserstein", benchmark_wasserstein}};
}

}  // namespace ballast::bench
