#include <ballast/api/fitted_transformer.hpp>
#include <ballast/core/error.hpp>
#include <ballast/report/text_table.hpp>

#include "commands/model_arguments.hpp"

namespace ballast {
namespace {

void print_item_vectors(const Arguments& arguments, const Communicator& communicator) {
  const std::string path = arguments.get_string("REPRESENTATION");
  std::unique_ptr<const FittedTransformer> transformer;
  StringVector header{"id"};
  communicator.run_and_sync_errors([&] {
    transformer = std::make_unique<FittedTransformer>(
        FittedTransformer::load(path, arguments.get_integer("--case")));
    if (transformer->get_config()["representation"].is_null())
      throw InputError("{}: has only stages, and no representation", path);
    header.append_range(transformer->get_feature_names());
  });
  // These are the parts of a model that determine how its input is read.
  const Model reader{.config = transformer->get_config(),
                     .input_channels = transformer->get_input_channels(),
                     .input_schema = transformer->get_input_schema()};
  const auto dataset = open_path_argument(reader, arguments, communicator);
  const std::string rows = format_items(*dataset, communicator, [&](size_t index, Item& item) {
    const std::string& id = dataset->data.items[index].id;
    StringVector cells{id};
    for (const double value : transformer->vectorise_item(std::move(item), id))
      cells.push_back(format_csv_number(value));
    return format_csv_line(cells);
  });
  if (communicator.is_root()) fmt::print("{}{}", format_csv_line(header), rows);
}

}  // namespace

Command make_transform_command() {
  std::vector<Argument> arguments = make_model_arguments(Argument::Arity::one);
  std::erase_if(arguments, [](const Argument& argument) {
    return argument.name != "PATH" && argument.name != "--encoding" && argument.name != "--threads";
  });
  arguments.insert(arguments.begin(),
                   {"REPRESENTATION",
                    "The results.h5 of a `represent` run, its directory, or a saved transformer."});
  arguments.push_back({"--case", "For a results.h5, the index of the case. Default: 0.",
                       Argument::Arity::one_integer});
  return {"transform", "Applies a fitted representation to new items, and prints CSV.",
          std::move(arguments), print_item_vectors};
}

}  // namespace ballast
