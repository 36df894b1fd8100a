#include "commands/model_arguments.hpp"

#include <ballast/api/model_file.hpp>
#include <ballast/core/string_utils.hpp>
#include <ballast/runner/raw_items.hpp>

namespace ballast {

std::vector<Argument> make_model_arguments(Argument::Arity path_arity) {
  using Arity = Argument::Arity;
  return {
      {"MODEL", "A model.h5 written by `train`, a run's results.h5, or the directory of either."},
      {"PATH", "A file, directory or file list in the format of the training data.", path_arity},
      {"--case", "For a results.h5, the index of the case whose model is used. Default: 0.",
       Arity::one_integer},
      {"--task", "For a results.h5, the index of the task whose model is used. Default: 0.",
       Arity::one_integer},
      {"--encoding", "The text encoding of the files at PATH. Default: that of the training data."},
      make_threads_argument()};
}

Model load_model_argument(const Arguments& arguments, const Communicator& communicator) {
  Model model;
  communicator.run_and_sync_errors([&] {
    model = read_model(find_model_file(arguments.get_string("MODEL")),
                       arguments.get_integer("--case"), arguments.get_integer("--task"));
  });
  return model;
}

std::unique_ptr<const HashedDataset> open_path_argument(const Model& model,
                                                        const Arguments& arguments,
                                                        const Communicator& communicator) {
  std::unique_ptr<const HashedDataset> dataset;
  communicator.run_and_sync_errors([&] {
    ConfigNode dataset_config = model.config["dataset"];
    if (arguments.has("--encoding") && dataset_config.find("encoding") != nullptr)
      dataset_config.set(
          "encoding", ConfigNode::from_scalar(arguments.get_string("--encoding"), {"--encoding"}));
    dataset = std::make_unique<HashedDataset>(make_prediction_dataset(
        dataset_config, model.input_schema, model.input_channels, arguments.get_string("PATH")));
    if (communicator.is_root()) {
      for (const std::string& note : dataset->data.notes) fmt::print(stderr, "{}\n", note);
    }
  });
  return dataset;
}

Range get_local_item_range(const HashedDataset& dataset, const Communicator& communicator) {
  return compute_contiguous_partition(dataset.get_costs(), communicator.rank(),
                                      communicator.size());
}

std::string format_items(const HashedDataset& dataset, const Communicator& communicator,
                         const std::function<std::string(size_t, Item&)>& format_item) {
  StringVector formatted_items;
  communicator.run_and_sync_errors([&] {
    const Range local_range = get_local_item_range(dataset, communicator);
    formatted_items.resize(local_range.size());
    visit_raw_items(dataset, local_range, [&](size_t index, Item& item) {
      formatted_items[index - local_range.begin] = format_item(index, item);
    });
  });
  return join(all_gather_strings(communicator, formatted_items), "");
}

}  // namespace ballast
