#include <ballast/config/yaml.hpp>
#include <ballast/core/atomic_file.hpp>
#include <ballast/core/error.hpp>
#include <ballast/core/string_utils.hpp>
#include <ballast/core/threads.hpp>
#include <ballast/core/version.hpp>
#include <ballast/formats/hdf5/ragged.hpp>
#include <ballast/formats/hdf5/tree_file.hpp>
#include <ballast/mpi/mpi_environment.hpp>
#include <ballast/runner/merged_models.hpp>
#include <ballast/runner/predictions_file.hpp>
#include <ballast/runner/result_tables.hpp>
#include <ballast/runner/results.hpp>
#include <ballast/runner/row_files.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <memory>

namespace ballast {
namespace {

// The channels that the results copy from the caches, by cache key and then by cached name.
using LocatedChannels = std::map<std::string, std::map<std::string, CachedMeasures>>;

LocatedChannels locate_stored_channels(const Plan& plan, const Communicator& communicator) {
  LocatedChannels located;
  for (const PlannedSweepPoint& planned : plan.sweep_points) {
    if (!planned.sweep_point) continue;
    const ItemCache& cache = planned.sweep_point->caches.front();
    auto& channels = located[cache.get_key()];
    StringVector names;
    const auto add_name = [&](const std::string& name) {
      if (channels.try_emplace(name).second) names.push_back(name);
    };
    for (const auto& diagram :
         planned.sweep_point->candidates.front().pipeline->get_stored_diagrams())
      add_name(diagram.cached_name);
    for (const Channel& channel : planned.experiment->list_cached_measures())
      add_name(channel.name);
    std::vector<CachedMeasures> measures = cache.locate_measures(communicator, names);
    for (size_t i = 0; i < names.size() && communicator.is_root(); ++i)
      channels[names[i]] = std::move(measures[i]);
  }
  return located;
}

// Writes everything except the values of the large arrays, for which it lists the copies.
class ResultsWriter {
 public:
  ResultsWriter(const hdf5::Group& root, const RunDirectory& run_directory,
                const LocatedChannels& located_channels, Summary& summary,
                std::vector<ExtentCopy>& copies)
      : root_(root),
        run_directory_(run_directory),
        located_channels_(located_channels),
        summary_(summary),
        copies_(copies) {}

  void write_sweep_point(size_t sweep_point_index, const PlannedSweepPoint& planned,
                         const SweepPointConfig& config, DataTree& run_metadata) {
    const std::string path = fmt::format("/cases/{}", sweep_point_index);
    const hdf5::Group group = root_.create_group(path);
    group.set_attribute("config", to_yaml(config.get_config()));
    if (!planned.sweep_point) return;
    const SweepPoint& sweep_point = *planned.sweep_point;
    const ItemCache& cache = sweep_point.caches.front();
    write_once(path + "/items", sweep_point.dataset->key, [&](const hdf5::Group& output_group) {
      output_group.set_attribute("digest", sweep_point.dataset->key);
      write_items(output_group, sweep_point.dataset->data.items);
      if (const StringVector& warnings = sweep_point.dataset->data.warnings; !warnings.empty())
        output_group.write("warnings", {warnings});
      const ContentIndex index = cache.read_content_index();
      output_group.write("first_copy", make_int64_array(index.first_occurrences));
      output_group.set_attribute("duplicate_count",
                                 checked_cast<std::int64_t>(index.count_duplicates()));
      output_group.set_attribute("coincident_count",
                                 checked_cast<std::int64_t>(index.coincident_count));
    });
    write_once(path + "/diagrams", cache.get_key(), [&](const hdf5::Group& /*output_group*/) {
      for (const auto& [channel, cached_name] :
           sweep_point.candidates.front().pipeline->get_stored_diagrams())
        write_cached_channel(path + "/diagrams", cache, channel, cached_name);
    });
    for (const Channel& channel : planned.experiment->list_cached_measures()) {
      if (!group.contains("measures")) std::ignore = group.create_group("measures");
      write_cached_channel(path + "/measures", cache, channel, channel.name);
    }
    for (size_t t = 0; t < planned.tasks.size(); ++t) write_task(path, planned, t, run_metadata);
  }

  void write_run_metadata(DataTree run_metadata, const RunOptions& run_options) const {
    run_metadata.arrays.insert(task_metadata_.begin(), task_metadata_.end());
    run_metadata.arrays["parts"] = {task_keys_};
    hdf5::write_tree(root_.create_group("run"), run_metadata);
    const std::set processors(run_metadata.get_strings("task_processor").begin(),
                              run_metadata.get_strings("task_processor").end());
    if (processors.size() > 1) {
      run_options.log_line(
          fmt::format("warning: the tasks ran on several types of processor ({}), so results may "
                      "differ in the least significant bits; /run/task_processor lists them",
                      join(StringVector(processors.begin(), processors.end()), "; ")));
    }
  }

 private:
  // Sweep points with the same `key` share one HDF5 group through a link.
  void write_once(const std::string& path, const std::string& key,
                  const std::function<void(const hdf5::Group&)>& write_group) {
    const auto [entry, is_new] = path_by_key_.try_emplace(key, path);
    if (is_new) {
      write_group(root_.create_group(path));
    } else {
      root_.create_link(path, entry->second);
    }
  }

  void write_cached_channel(const std::string& parent_path, const ItemCache& cache,
                            const Channel& channel, const std::string& cached_name) {
    const CachedMeasures& measures = located_channels_.at(cache.get_key()).at(cached_name);
    const auto point_count = checked_cast<size_t>(measures.offsets.back());
    write_once(parent_path + "/" + channel.name, cache.get_key() + "/" + cached_name,
               [&](const hdf5::Group& group) {
                 hdf5::write_tree(group, hdf5::make_ragged_metadata(channel));
                 group.write("offsets", {measures.offsets});
                 add_copied_array(group, "points", {point_count, channel.axes.size()},
                                  measures.points, copies_);
                 add_copied_array(group, "weights", {point_count}, measures.weights, copies_);
               });
  }

  void write_task(const std::string& sweep_point_path, const PlannedSweepPoint& planned,
                  size_t task_index, DataTree& run_metadata) {
    const std::string& key = planned.tasks[task_index].key;
    const std::string task_path = fmt::format("{}/tasks/{}", sweep_point_path, task_index);
    DataTree task_result = load_task_result(planned.tasks[task_index]);
    const DataTree row_array_list = RowArrays::extract_list(task_result);
    if (task_index == 0 && task_result.groups.contains(sweep_point_group)) {
      hdf5::write_tree(root_.open_group(sweep_point_path), task_result.groups[sweep_point_group]);
      task_result.groups.erase(sweep_point_group);
    }
    hdf5::write_tree(root_.create_group(task_path), task_result);
    RowArrays(run_directory_.get_task_directory(key), run_directory_.get_results_file(), key)
        .add_to_results(row_array_list, root_, task_path, run_metadata, copies_);
    record_model_path(key, task_result, task_path, run_metadata);
    if (task_index == 0)
      planned.experiment->write_sweep_point(root_.open_group(sweep_point_path), task_result);
  }

  static void write_items(const hdf5::Group& group, std::span<const ItemMetadata> items) {
    for (const auto& [name, field] :
         {std::pair("id", &ItemMetadata::id), std::pair("label", &ItemMetadata::label),
          std::pair("group", &ItemMetadata::group)}) {
      StringVector column;
      for (const ItemMetadata& item : items) column.push_back(item.*field);
      group.write_compact(name, {std::move(column)});
    }
  }

  // Reads the task's result, adds it to the summary, and moves its run metadata to
  // `task_metadata_`.
  DataTree load_task_result(const PlannedTask& task) {
    DataTree task_result = run_directory_.read_task_result(task.key);
    summary_.add(task, task_result);
    task_keys_.push_back(task.key);
    for (const auto& [name, value] : task_result.get_group("run").attributes) {
      Array& column = task_metadata_["task_" + name];
      std::visit([&](const auto& scalar) { append_value(column, scalar); }, value);
    }
    task_result.groups.erase("run");
    return task_result;
  }

  const hdf5::Group& root_;
  const RunDirectory& run_directory_;
  const LocatedChannels& located_channels_;
  Summary& summary_;
  std::vector<ExtentCopy>& copies_;
  std::map<std::string, std::string> path_by_key_;
  StringVector task_keys_;
  std::map<std::string, Array> task_metadata_;
};

std::filesystem::file_time_type get_write_time(const std::filesystem::path& file) {
  std::error_code ignored_error;
  return std::filesystem::last_write_time(file, ignored_error);
}

}  // namespace

std::string write_results(const Plan& plan, const RunOptions& run_options,
                          const Communicator& communicator, DataTree run_metadata) {
  const RunDirectory run_directory(run_options.output_directory);
  const std::filesystem::path file = run_directory.get_results_file();
  const LocatedChannels located_channels = locate_stored_channels(plan, communicator);
  Summary summary(plan);
  std::vector<ExtentCopy> copies;
  std::unique_ptr<AtomicFile> output;
  std::filesystem::file_time_type previous_write_time;
  communicator.run_on_root([&] {
    previous_write_time = get_write_time(file);
    output = std::make_unique<AtomicFile>(file);
    const auto write_contents = [&](const hdf5::Group& root) {
      hdf5::write_version(root);
      root.set_attribute("config", to_yaml(plan.study.config));
      ResultsWriter writer(root, run_directory, located_channels, summary, copies);
      for (size_t c = 0; c < plan.sweep_points.size(); ++c)
        writer.write_sweep_point(c, plan.sweep_points[c], plan.study.sweep_points[c], run_metadata);
      summary.write_tables(root.create_group("tables"));
      writer.write_run_metadata(run_metadata, run_options);
    };
    hdf5::Group::write_temporary_file(output->get_temporary_file(), file, write_contents);
  });
  const bool reads_previous_results =
      std::ranges::any_of(copies, [&](const ExtentCopy& copy) { return copy.source.file == file; });
  copy_extents(communicator, std::move(copies), output ? output->get_temporary_file() : "", file);
  std::string summary_text;
  communicator.run_on_root([&] {
    if (reads_previous_results && get_write_time(file) != previous_write_time) {
      throw InputError("{}: another process replaced it during the merge; repeat the command",
                       file.string());
    }
    output->commit();
    write_text_atomically(run_directory.get_summary_file(), summary.as_csv());
    write_predictions_file(plan, run_directory);
    write_result_tables(plan, run_directory);
    remove_merged_models(run_directory, run_metadata);
    for (const std::string& key : RowArrays::list_merged_keys(run_metadata))
      std::filesystem::remove_all(run_directory.get_task_directory(key));
    summary_text = summary.as_text();
  });
  return summary_text;
}

DataTree gather_run_metadata(const Communicator& communicator) {
  return {.attributes = {{"ranks", checked_cast<std::int64_t>(communicator.size())},
                         {"build", get_build_id()}},
          .arrays = {{"hosts", {all_gather_strings(communicator, {get_host_name()})}},
                     {"threads",
                      make_int64_array(communicator.all_gather(std::vector{get_thread_count()}))},
                     {"peak_memory",
                      make_int64_array(communicator.all_gather(std::vector{get_peak_memory()}))}}};
}

}  // namespace ballast
