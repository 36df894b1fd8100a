#include <ballast/api/model_file.hpp>
#include <ballast/api/model_migration.hpp>
#include <ballast/api/transformer_file.hpp>
#include <ballast/config/yaml.hpp>
#include <ballast/core/error.hpp>
#include <ballast/core/output_names.hpp>
#include <ballast/core/string_utils.hpp>
#include <ballast/datasets/datasets.hpp>
#include <ballast/estimators/evidence.hpp>
#include <ballast/estimators/models/models.hpp>
#include <ballast/formats/hdf5/tree_file.hpp>
#include <ballast/measure/covariates.hpp>

namespace ballast {

Model load_model(DataTree tree) {
  migrate_model(tree);
  const ValueType unvalidated_type{"", [](const ConfigNode& node) { return node; }};
  Model model{.config = resolve(parse_yaml(tree.get_string("config"), "its config"),
                                {{"seed", accepts::integer(0), required, ""},
                                 {"dataset", get_dataset_types().make_value_type(), required, ""},
                                 {"pipeline", make_stage_list_type(), required, ""},
                                 {"model", unvalidated_type, required, ""}},
                                "a model"),
              .input_channels = deserialise_channels(tree.get_group("input")),
              .classes = tree.get_strings("classes"),
              .pipeline_state = tree.get_group("fitted"),
              .predictor = load_predictor(tree),
              .input_schema = tree.get_group("reading")};
  if (tree.groups.contains("selection")) model.selection = tree.get_group("selection");
  if (tree.groups.contains("rounded_rules")) model.rounded_rules = tree.get_group("rounded_rules");
  if (tree.groups.contains("evidence"))
    model.evidence = ModelEvidence::load(tree.get_group("evidence"));
  if (model.input_channels.empty()) throw InputError("corrupt model: it has no input channels");
  model.pipeline = std::make_shared<Pipeline>(
      model.config["pipeline"], model.input_channels, Seed(model.config["seed"].as_size()),
      model.input_schema.attributes.contains(format_1_attribute) ? Pipeline::ItemSeed::id
                                                                 : Pipeline::ItemSeed::content);
  // Format 1 stored no homology dimensions.
  const auto drop_dimension = [](Channel channel) {
    channel.homology_dimension.reset();
    return channel;
  };
  const Channels output_channels =
      append_covariate_channels(model.pipeline->get_output_channels(), model.pipeline_state);
  if (!std::ranges::equal(output_channels, model.predictor->get_channels(), {}, drop_dimension,
                          drop_dimension)) {
    throw InputError("corrupt model: the pipeline's channels ({}) differ from the predictor's ({})",
                     join(get_channel_names(output_channels)),
                     join(get_channel_names(model.predictor->get_channels())));
  }
  if (model.classes.size() != model.predictor->get_class_count()) {
    throw InputError("corrupt model: it has {} class names, but its predictor has {} classes",
                     model.classes.size(), model.predictor->get_class_count());
  }
  for (const size_t kind : tree.get_indices("mass_kinds", output_channels.size(), 3)) {
    model.mass_kinds.push_back(static_cast<MassKind>(kind));
  }
  if (tree.groups.contains("novelty"))
    model.novelty_reference =
        NoveltyReference::load(tree.get_group("novelty"), model.pipeline->get_output_channels());
  return model;
}

std::filesystem::path find_model_file(const std::filesystem::path& path) {
  if (!is_directory(path)) return path;
  const bool has_only_results = !exists(path / model_file_name) && exists(path / results_file_name);
  return path / (has_only_results ? results_file_name : model_file_name);
}

void add_fold_evidence(Model& model, const hdf5::Group& case_group, size_t task_index) {
  const auto format_path = [](size_t index) { return fmt::format("tasks/{}/evidence", index); };
  if (!case_group.is_group(format_path(task_index))) return;
  std::vector<DataTree> other_folds;
  for (size_t index = 0; case_group.is_group(fmt::format("tasks/{}", index)); ++index) {
    if (index != task_index && case_group.is_group(format_path(index)))
      other_folds.push_back(hdf5::read_tree(case_group.open_group(format_path(index))));
  }
  combine_fold_evidence(model, hdf5::read_tree(case_group.open_group(format_path(task_index))),
                        other_folds);
}

Model read_model(const std::filesystem::path& file, size_t sweep_point_index, size_t task_index) {
  if (!std::filesystem::is_regular_file(file)) {
    throw MissingDataError("{}: no such file; `ballast train CONFIG` writes a model.h5",
                           file.string());
  }
  const hdf5::Group root = hdf5::open_versioned_file(file);
  if (!root.contains("cases") && sweep_point_index + task_index > 0) {
    throw InputError("{}: contains a single model; --case and --task apply only to a results.h5",
                     file.string());
  }
  const std::string path =
      root.contains("cases") ? fmt::format("cases/{}/tasks/{}/model", sweep_point_index, task_index)
                             : "model";
  if (!root.is_group(path) && contains_transformer(root, sweep_point_index)) {
    throw InputError(
        "{}: has a fitted representation, not a model; apply it with `ballast transform`",
        file.string());
  }
  if (!root.is_group(path)) throw InputError("{}: has no model at /{}", file.string(), path);
  DataTree tree = hdf5::read_tree(root.open_group(path));
  return run_with_error_context(
      [&] { return file.string(); },
      [&] {
        Model model = load_model(std::move(tree));
        if (root.contains("cases"))
          add_fold_evidence(model, root.open_group(fmt::format("cases/{}", sweep_point_index)),
                            task_index);
        return model;
      });
}

void write_model(const std::filesystem::path& file, const Model& model, DataTree metadata) {
  metadata.groups["model"] = model.save();
  hdf5::Group::write_file(file, [&](const hdf5::Group& root) {
    hdf5::write_version(root);
    hdf5::write_tree(root, metadata);
  });
}

}  // namespace ballast
