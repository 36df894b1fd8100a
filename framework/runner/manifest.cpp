#include <ballast/core/error.hpp>
#include <ballast/core/file_checksum.hpp>
#include <ballast/core/output_names.hpp>
#include <ballast/core/version.hpp>
#include <ballast/formats/hdf5/tree_file.hpp>
#include <ballast/runner/fingerprint.hpp>
#include <ballast/runner/manifest.hpp>

#include <algorithm>

namespace ballast {
namespace {

namespace fs = std::filesystem;

// Stores `field` of each of `rows` as the array `name` of `tree`.
template <class Rows, class Field>
void add_column(DataTree& tree, const char* name, const Rows& rows, const Field& field) {
  using Value = std::decay_t<std::invoke_result_t<Field, typename Rows::const_reference>>;
  using ColumnVector = std::conditional_t<
      std::is_same_v<Value, std::string>, StringVector,
      std::conditional_t<std::is_same_v<Value, double>, DoubleVector, Int64Vector>>;
  ColumnVector column;
  for (const auto& row : rows)
    column.push_back(static_cast<typename ColumnVector::value_type>(std::invoke(field, row)));
  tree.arrays[name] = {std::move(column)};
}

size_t get_size_at(const DataTree& tree, const char* name, size_t row) {
  return checked_cast<size_t>(tree.get_int64s(name)[row]);
}

std::string to_absolute_path(const fs::path& path) {
  return path.empty() ? path : fs::absolute(path);
}

void flatten_config(const ConfigNode& node, std::vector<const ConfigNode*>& nodes) {
  nodes.push_back(&node);
  for (const ConfigNode& child : node.children) flatten_config(child, nodes);
}

// Unlike YAML, this keeps the source locations, against which relative paths are resolved.
DataTree serialise_config(const ConfigNode& root) {
  std::vector<const ConfigNode*> nodes;
  flatten_config(root, nodes);
  DataTree tree;
  add_column(tree, "shape", nodes, &ConfigNode::type);
  add_column(tree, "key", nodes, &ConfigNode::key);
  add_column(tree, "scalar", nodes, &ConfigNode::scalar);
  add_column(tree, "children", nodes, [](const ConfigNode* node) { return node->children.size(); });
  add_column(tree, "line", nodes, [](const ConfigNode* node) { return node->location.line; });
  add_column(tree, "column", nodes, [](const ConfigNode* node) { return node->location.column; });
  add_column(tree, "source", nodes, [](const ConfigNode* node) {
    return node->location.line == 0 ? node->location.source
                                    : to_absolute_path(node->location.source);
  });
  return tree;
}

ConfigNode deserialise_config(const DataTree& tree, size_t& next_index) {
  const size_t n = next_index++;
  ConfigNode node{
      static_cast<ConfigNode::Type>(tree.get_int64s("shape")[n]),
      {tree.get_strings("source")[n], get_size_at(tree, "line", n), get_size_at(tree, "column", n)},
      tree.get_strings("key")[n],
      tree.get_strings("scalar")[n]};
  while (node.children.size() < get_size_at(tree, "children", n))
    node.children.push_back(deserialise_config(tree, next_index));
  return node;
}

DataTree serialise_dataset(const HashedDataset& dataset) {
  DataTree tree{.attributes = {{"key", dataset.key}},
                .groups = {{"channels", to_tree(dataset.data.channels)},
                           {"reading", dataset.data.input_schema}}};
  add_column(tree, "id", dataset.data.items, &ItemMetadata::id);
  add_column(tree, "label", dataset.data.items, &ItemMetadata::label);
  add_column(tree, "group", dataset.data.items, &ItemMetadata::group);
  add_column(tree, "side", dataset.data.items, &ItemMetadata::split);
  add_column(tree, "cost", dataset.data.items, &ItemMetadata::cost);
  add_column(tree, "batch", dataset.data.items, &ItemMetadata::batch);
  tree.arrays["warnings"] = {dataset.data.warnings};
  for (size_t k = 0; const auto& entry : dataset.data.items.front().covariates) {
    DataTree& covariate = tree.groups["covariates"].groups[std::to_string(k++)];
    covariate.attributes["name"] = entry.first;
    add_column(covariate, "values", dataset.data.items,
               [&](const ItemMetadata& item) { return item.covariates.at(entry.first); });
  }
  return tree;
}

HashedDataset deserialise_dataset(const DataTree& tree) {
  Dataset data{.channels = deserialise_channels(tree.get_group("channels")),
               .input_schema = tree.get_group("reading"),
               .warnings = tree.get_strings("warnings")};
  for (size_t i = 0; i < tree.get_strings("id").size(); ++i) {
    data.items.push_back({tree.get_strings("id")[i],
                          tree.get_strings("label")[i],
                          tree.get_strings("group")[i],
                          static_cast<SplitAssignment>(tree.get_int64s("side")[i]),
                          tree.get_doubles("cost")[i],
                          {},
                          tree.get_strings("batch")[i]});
    if (!tree.groups.contains("covariates")) continue;
    for (const auto& [key, covariate] : tree.get_group("covariates").groups)
      data.items[i].covariates[covariate.get_string("name")] = covariate.get_strings("values")[i];
  }
  HashedDataset dataset(std::move(data));
  dataset.key = tree.get_string("key");
  return dataset;
}

}  // namespace

Manifest Manifest::from_plan(const Plan& plan, const RunOptions& run_options, size_t shard_count,
                             const std::set<std::string>& completed_keys) {
  Manifest manifest{get_build_id(), plan.study.file, plan.study.raw_config, run_options,
                    plan.dataset_cache};
  manifest.shard_count = shard_count;
  manifest.fingerprint = plan.fingerprint;
  for (const PlannedSweepPoint& planned : plan.sweep_points)
    manifest.sweep_point_titles.push_back(planned.title);
  std::vector<size_t> pending_indices;
  DoubleVector costs;
  for (const auto& [sweep_point_index, task, key] : plan.list_distinct_tasks()) {
    if (!completed_keys.contains(key)) {
      pending_indices.push_back(manifest.tasks.size());
      costs.push_back(task.cost);
    }
    manifest.tasks.push_back({key, sweep_point_index, task.repeat, task.fold, shard_count});
  }
  const auto shard_indices = assign_jobs(costs, shard_count);
  for (size_t p = 0; p < pending_indices.size(); ++p)
    manifest.tasks[pending_indices[p]].shard_index = shard_indices[p];
  return manifest;
}

void Manifest::write(const fs::path& directory) const {
  DataTree tree{.attributes = {{"build", build_digest},
                               {"config_file", to_absolute_path(config_file)},
                               {"out_dir", to_absolute_path(run_options.output_directory)},
                               {"data_dir", to_absolute_path(run_options.data_directory)},
                               {"cache_dir", to_absolute_path(run_options.cache_directory)},
                               {"overwrite", std::int64_t{run_options.overwrite}},
                               {"shard_count", checked_cast<std::int64_t>(shard_count)}},
                .arrays = {{"case_titles", {sweep_point_titles}}},
                .groups = {{"config", serialise_config(raw_config)},
                           {"fingerprint", fingerprint},
                           {"found", {}},
                           {"absent", {}}}};
  for (const auto& [name, dataset] : dataset_cache.datasets)
    tree.groups["found"].groups[name] = serialise_dataset(*dataset);
  for (const auto& [name, message] : dataset_cache.missing_data_messages)
    tree.groups["absent"].attributes[name] = message;
  DataTree& task_table = tree.groups["tasks"];
  add_column(task_table, "key", tasks, &Entry::key);
  add_column(task_table, "case", tasks, &Entry::sweep_point_index);
  add_column(task_table, "repeat", tasks, &Entry::repeat);
  add_column(task_table, "fold", tasks, &Entry::fold);
  add_column(task_table, "shard", tasks, &Entry::shard_index);
  hdf5::Group::write_checksummed_file(directory / manifest_file_name, [&](const hdf5::Group& root) {
    hdf5::write_version(root);
    hdf5::write_tree(root, tree);
  });
}

Manifest Manifest::read(const fs::path& directory) {
  const fs::path file = directory / manifest_file_name;
  if (!fs::exists(file))
    throw InputError("{}: contains no run (no manifest.h5); pass the output directory of a run",
                     directory.string());
  if (!has_valid_checksum(file))
    throw InputError("{}: is corrupt; `ballast run` or `submit` with --overwrite rewrites it",
                     file.string());
  const DataTree tree = hdf5::read_tree(hdf5::open_versioned_file(file));
  size_t next_node_index = 0;
  Manifest manifest{.build_digest = tree.get_string("build"),
                    .config_file = tree.get_string("config_file"),
                    .raw_config = deserialise_config(tree.get_group("config"), next_node_index),
                    .run_options = {.output_directory = tree.get_string("out_dir"),
                                    .data_directory = tree.get_string("data_dir"),
                                    .cache_directory = tree.get_string("cache_dir"),
                                    .overwrite = tree.get_int64("overwrite") != 0},
                    .sweep_point_titles = tree.get_strings("case_titles"),
                    .shard_count = checked_cast<size_t>(tree.get_int64("shard_count")),
                    .fingerprint = read_fingerprint(file)};
  for (const auto& [name, dataset] : tree.get_group("found").groups)
    manifest.dataset_cache.datasets[name] =
        std::make_shared<HashedDataset>(deserialise_dataset(dataset));
  for (const auto& [name, message] : tree.get_group("absent").attributes)
    manifest.dataset_cache.missing_data_messages[name] = std::get<std::string>(message);
  const DataTree& task_table = tree.get_group("tasks");
  for (size_t t = 0; const std::string& key : task_table.get_strings("key")) {
    manifest.tasks.push_back(
        {key, get_size_at(task_table, "case", t), get_size_at(task_table, "repeat", t),
         get_size_at(task_table, "fold", t), get_size_at(task_table, "shard", t)});
    ++t;
  }
  return manifest;
}

std::set<std::string> Manifest::list_task_keys() const {
  std::set<std::string> task_keys;
  for (const Entry& task : tasks) task_keys.insert(task.key);
  return task_keys;
}

std::set<std::string> Manifest::list_shard_task_keys(size_t shard_index) const {
  std::set<std::string> task_keys;
  for (const Entry& task : tasks) {
    if (task.shard_index == shard_index) task_keys.insert(task.key);
  }
  return task_keys;
}

std::string Manifest::describe(const Entry& task) const {
  return fmt::format("{}repeat {}, fold {}", sweep_point_titles[task.sweep_point_index],
                     task.repeat, task.fold);
}

Plan Manifest::rebuild_plan(const ExperimentTable& experiments, const RunOptions& current_options,
                            const Communicator& communicator, bool reads_data) const {
  Study study;
  communicator.run_and_sync_errors([&] {
    if (build_digest != get_build_id()) {
      throw InputError(
          "{}: was started by another build of Ballast; resume with that build, or restart with "
          "--overwrite",
          current_options.output_directory.string());
    }
    study = expand_study(config_file, raw_config, experiments.get_declarations());
  });
  Plan rebuilt_plan = Plan::make(
      std::move(study), experiments, current_options, communicator,
      reads_data ? DatasetCache{.missing_data_messages = dataset_cache.missing_data_messages}
                 : dataset_cache);
  communicator.run_and_sync_errors([&] {
    if (rebuilt_plan.list_task_keys() == list_task_keys()) return;
    const std::string changes =
        reads_data ? describe_changes(fingerprint, rebuilt_plan.fingerprint) : "";
    throw make_changed_data_error(config_file.string() +
                                  (changes.empty() ? "" : " finds " + changes));
  });
  rebuilt_plan.fingerprint = fingerprint;
  return rebuilt_plan;
}

}  // namespace ballast
