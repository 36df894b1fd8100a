#include <ballast/datasets/datasets.hpp>

#include "benchmark_context.hpp"

namespace ballast::bench {
namespace {

// Times the whole loading path of a run: listing, parsing and validating the items.
std::vector<Item> time_loading(const BenchmarkContext& context, const std::string& type,
                               const std::string& file_name) {
  const ConfigNode config =
      make_dataset_config({{"type", type}, {"path", context.get_path(file_name)}});
  std::vector<Item> items;
  context.measure_time([&] {
    items.clear();
    const Dataset dataset = make_dataset(config, {});
    std::vector<size_t> indices = make_iota(dataset.items.size());
    const ItemLoader load_item = dataset.make_loader(indices);
    for (const size_t index : indices) items.push_back(load_item(index));
  });
  return items;
}

void time_loading_clouds(const BenchmarkContext& context, const std::string& type,
                         const std::string& file_name) {
  std::vector<Measure> clouds;
  for (const Item& item : time_loading(context, type, file_name)) {
    clouds.push_back(item.get("points"));
  }
  context.write("clouds", clouds);
}

void benchmark_read_csv(const BenchmarkContext& context) {
  time_loading_clouds(context, "table", "points.csv");
}

void benchmark_read_hdf5(const BenchmarkContext& context) {
  time_loading_clouds(context, "hdf5", "points.h5");
}

void benchmark_read_tu(const BenchmarkContext& context) {
  DoubleVector degrees;
  for (const Item& item : time_loading(context, "tu", "graphs")) {
    for (const size_t degree : item.get<Graph>("graph").compute_degrees()) {
      degrees.push_back(static_cast<double>(degree));
    }
  }
  context.write("degrees", degrees);
}

}  // namespace

BenchmarkList list_reading_benchmarks() {
  return {{"read_csv", benchmark_read_csv},
          {"read_hdf5", benchmark_read_hdf5},
          {"read_tu", benchmark_read_tu}};
}

}  // namespace ballast::bench
