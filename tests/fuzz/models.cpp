// Uses libFuzzer's input to mutate one of the model files in the directory $FUZZ_MODELS, then loads
// the model and predicts with it. Mutating the DataTree avoids HDF5's checksums, which would reject
// nearly every mutated file. Any failure other than an InputError is a bug.
#include <ballast/api/model_file.hpp>
#include <ballast/core/error.hpp>
#include <ballast/estimators/model.hpp>
#include <ballast/formats/hdf5/tree_file.hpp>
#include <ballast/formats/source.hpp>

#include <fuzzer/FuzzedDataProvider.h>

namespace {

using namespace ballast;

std::vector<DataTree> read_models() {
  const char* directory = std::getenv("FUZZ_MODELS");
  if (directory == nullptr)
    throw InputError("set FUZZ_MODELS to a directory of model files from `ballast train`");
  std::vector<DataTree> trees;
  for (const Source& source : list_sources(directory))
    trees.push_back(hdf5::read_tree(hdf5::open_versioned_file(source.file).open_group("model")));
  return trees;
}

void mutate(double& value, FuzzedDataProvider& provider) {
  value = provider.PickValueInArray(
      {0.0, -1.0, 0.5, 3.0, 1e9, 1e300, 1e-300, -value, infinity, -infinity, not_a_number});
}

void mutate(std::int64_t& value, FuzzedDataProvider& provider) {
  value = provider.ConsumeBool() ? provider.ConsumeIntegral<std::int8_t>()
                                 : provider.ConsumeIntegral<std::int64_t>();
}

void mutate(std::string& text, FuzzedDataProvider& provider) {
  const auto index = provider.ConsumeIntegralInRange<size_t>(0, text.size());
  const auto length = provider.ConsumeIntegralInRange<size_t>(0, 8);
  text.replace(index, length, provider.ConsumeRandomLengthString(8));
}

template <class T>
void mutate(std::vector<T>& values, FuzzedDataProvider& provider) {
  const auto index = provider.ConsumeIntegralInRange<size_t>(0, values.size());
  if (provider.ConsumeBool()) return values.resize(index);
  mutate(index < values.size() ? values[index] : values.emplace_back(), provider);
}

void mutate(DataTree& tree, FuzzedDataProvider& provider) {
  const auto mutate_value = [&](auto& value) { mutate(value, provider); };
  auto index = provider.ConsumeIntegralInRange<size_t>(
      0, tree.attributes.size() + tree.arrays.size() + tree.groups.size());
  for (auto& [name, value] : tree.attributes) {
    if (index-- == 0) return std::visit(mutate_value, value);
  }
  for (auto& [name, array] : tree.arrays) {
    if (index-- == 0) return std::visit(mutate_value, array.values);
  }
  for (auto& [name, group] : tree.groups) {
    if (index-- == 0) return mutate(group, provider);
  }
  if (!tree.groups.empty()) tree.groups.erase(std::prev(tree.groups.end()));
}

void run_prediction(const Model& model) {
  Item item;
  for (const Channel& channel : model.input_channels) {
    if (!is_measure(channel.kind) || channel.axes.empty()) return;
    DoubleVector coordinates(3 * channel.axes.size());
    for (size_t i = 0; i < coordinates.size(); ++i) coordinates[i] = divide_as_double(i * i, 10);
    item.set(channel.name, counting_measure(channel.axes.size(), coordinates));
  }
  model.pipeline->run_all(item, "item", model.pipeline_state);
  std::ignore = model.format_prediction(model.predictor->predict(item, /*is_staged=*/true).value);
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, size_t size) {
  static const std::vector<DataTree> models = read_models();
  FuzzedDataProvider provider(data, size);
  DataTree tree = models.at(provider.ConsumeIntegralInRange<size_t>(0, models.size() - 1));
  while (provider.remaining_bytes() > 0) mutate(tree, provider);
  try {
    run_prediction(load_model(tree));
  } catch (const InputError&) {
    return 0;
  }
  return 0;
}
