#include <ballast/api/fitted_transformer.hpp>
#include <ballast/api/model_file.hpp>
#include <ballast/api/transformer_file.hpp>
#include <ballast/api/unsupervised_problem.hpp>
#include <ballast/core/error.hpp>
#include <ballast/formats/hdf5/tree_file.hpp>

namespace ballast {
namespace {

std::string format_transformer_path(const hdf5::Group& root, size_t case_index) {
  return root.contains("cases") || case_index > 0
             ? fmt::format("cases/{}/tasks/0/{}", case_index, transformer_tree_type)
             : transformer_tree_type;
}

}  // namespace

DataTree make_transformer_tree(const ConfigNode& config, const Dataset& dataset,
                               DataTree pipeline_state, DataTree representation_state) {
  FittedPipeline stages{.config = {.type = ConfigNode::Type::map},
                        .input_channels = dataset.channels,
                        .state = std::move(pipeline_state)};
  for (const char* key : {"seed", "dataset", "pipeline", "representation"})
    stages.config.set(key, config[key]);
  // A representation does not use the covariates, so new data need not have them.
  stages.config.find("dataset")->erase("covariates");
  DataTree tree = stages.to_tree(transformer_tree_type);
  tree.groups["representation"] = std::move(representation_state);
  tree.groups["reading"] = dataset.input_schema;
  return tree;
}

bool contains_transformer(const hdf5::Group& root, size_t case_index) {
  return root.is_group(format_transformer_path(root, case_index));
}

FittedTransformer FittedTransformer::load(const std::filesystem::path& path, size_t case_index) {
  const std::filesystem::path file = find_model_file(path);
  constexpr const char* hint = "`ballast run` stores one for `experiment: represent`";
  if (!is_regular_file(file)) {
    throw MissingDataError("{}: no such file; expected a fitted representation, and {}",
                           file.string(), hint);
  }
  const hdf5::Group root = hdf5::open_versioned_file(file);
  const std::string group_path = format_transformer_path(root, case_index);
  if (!root.is_group(group_path))
    throw InputError("{}: has no fitted representation at /{}; {}", file.string(), group_path,
                     hint);
  const DataTree tree = hdf5::read_tree(root.open_group(group_path));
  return run_with_error_context([&] { return file.string(); }, [&] { return from_tree(tree); });
}

void FittedTransformer::save(const std::filesystem::path& file) const {
  hdf5::Group::write_file(file, [&](const hdf5::Group& root) {
    hdf5::write_version(root);
    hdf5::write_tree(root.create_group(transformer_tree_type), to_tree());
  });
}

}  // namespace ballast
