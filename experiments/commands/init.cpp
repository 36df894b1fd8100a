#include <ballast/config/yaml.hpp>
#include <ballast/core/markup.hpp>
#include <ballast/core/string_utils.hpp>
#include <ballast/datasets/infer_dataset.hpp>
#include <ballast/estimators/default_pipeline.hpp>
#include <ballast/formats/cells.hpp>
#include <ballast/runner/hashed_dataset.hpp>
#include <ballast/runner/raw_items.hpp>

#include "commands/commands.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>
#include <set>

namespace ballast {
namespace {

constexpr size_t max_line_width = 100;

// Wraps `text`, which may come from the user's files, into YAML comment lines.
std::string format_comment(const std::string& text, std::string_view indent = "") {
  const size_t max_width = max_line_width - indent.size() - 2;
  const std::string printable_text = to_printable(text);
  std::string lines;
  for (std::string_view remaining = printable_text; !remaining.empty();) {
    size_t end = remaining.size() > max_width ? remaining.rfind(' ', max_width) : remaining.size();
    if (end == std::string_view::npos) end = std::min(remaining.find(' '), remaining.size());
    lines += fmt::format("{}# {}\n", indent, remaining.substr(0, end));
    remaining.remove_prefix(std::min(end + 1, remaining.size()));
  }
  return lines;
}

std::string format_channel(const Channel& channel) {
  constexpr size_t max_unnamed_axes = 8;
  const StringVector& axes = channel.axes;
  const bool is_range = axes.size() > max_unnamed_axes && axes == make_default_axes(axes.size());
  return fmt::format("Channel {} ({}){}{}.", channel.name, to_string(channel.kind),
                     axes.empty() ? "" : ": ",
                     is_range ? axes.front() + " to " + axes.back() : join(axes));
}

std::string format_dataset_section(const ConfigNode& config) {
  static const std::map<std::string, std::string> option_comments{
      {"file", "the column of file names"},
      {"id", "the column that identifies the item of each row"},
      {"label", "the column to predict"},
      {"split", "the column with the values train and test"},
      {"group",
       "replicates stay in one fold; replace the key `group` by `id` to pool them instead"},
      {"kind", "inferred from the values; one of cloud, series, diagram, image, distances, graph"},
      {"ignore",
       "not coordinates, for the reasons above; `columns` can list the coordinates instead"}};
  std::string text =
      fmt::format("dataset:  # `ballast help {}` lists its options\n", config["type"].as_string());
  for (const ConfigNode& option : config.children) {
    const auto comment = option_comments.find(option.key);
    text += fmt::format("  {}: {}{}\n", option.key, to_flow_yaml(option),
                        comment == option_comments.end() ? "" : "  # " + comment->second);
  }
  return text;
}

DatasetProfile make_profile(const InferredDataset& inferred, size_t label_count) {
  const Dataset& dataset = inferred.dataset;
  const std::vector<ItemMetadata>& items = dataset.items;
  DatasetProfile profile{.channels = dataset.channels,
                         .point_counts = std::vector<size_t>(items.size()),
                         .is_mass_cytometry = inferred.is_mass_cytometry};
  const Kind kind = dataset.channels.front().kind;
  if (!is_measure(kind)) return profile;
  DoubleVector statistics;
  const auto measure_items = [&] {
    if (!statistics.empty()) return statistics;
    statistics.resize(items.size());
    visit_raw_items(HashedDataset(dataset), {0, items.size()}, [&](size_t index, Item& item) {
      profile.point_counts[index] = count_points(item, dataset.channels);
      statistics[index] = compute_extent_statistic(item, dataset.channels);
    });
    return statistics;
  };
  // A table's item cost is its row count, and only a weight of 0 drops a row.
  if (inferred.config["type"].as_string() == "table" && inferred.config.find("weight") == nullptr) {
    for (size_t index = 0; index < items.size(); ++index)
      profile.point_counts[index] = static_cast<size_t>(items[index].cost);
  } else {
    measure_items();
  }
  if (label_count < 2) return profile;
  profile.common_point_count =
      find_common_point_count(inferred.is_regression ? Labels::from_numeric_labels(items)
                                                     : Labels::from_class_labels(items),
                              profile.point_counts, kind, measure_items);
  return profile;
}

std::string format_pipeline_section(const std::vector<DefaultStage>& stages) {
  std::string text = stages.empty() ? "pipeline: []\n" : "pipeline:\n";
  for (const auto& [yaml, comment] : stages) {
    const std::string line =
        fmt::format("  - {}{}{}", yaml, comment.empty() ? "" : "  # ", comment);
    text += line.size() <= max_line_width
                ? line + "\n"
                : fmt::format("{}  - {}\n", format_comment(comment, "  "), yaml);
  }
  return text;
}

// Maps each class label to its independent units: the group names, and the ids of ungrouped items.
using UnitsByClass = std::map<std::string, std::set<std::string>>;

UnitsByClass group_units_by_class(const Dataset& dataset) {
  UnitsByClass units_by_class;
  for (const ItemMetadata& item : dataset.items) {
    if (!item.label.empty())
      units_by_class[item.label].insert(item.group.empty() ? item.id : item.group);
  }
  return units_by_class;
}

// Returns the reason why the items cannot be cross-validated, or an empty string if they can.
std::string diagnose_cross_validation(const Dataset& dataset, const UnitsByClass& units_by_class) {
  if (units_by_class.size() < 2) {
    return fmt::format(
        "A classifier requires at least two classes, but {}. To evaluate a model, pass `ballast "
        "init` a directory with a subdirectory for each class, or a CSV file with a column of file "
        "names and a column of labels.",
        units_by_class.empty() ? "no item has a label"
                               : "the only class is " + quote_text(units_by_class.begin()->first));
  }
  const bool has_groups = std::ranges::any_of(
      dataset.items, [](const ItemMetadata& item) { return !item.group.empty(); });
  const char* const unit_name = has_groups ? "group" : "item";
  StringVector causes;
  for (const auto& [label, units] : units_by_class) {
    if (units.size() == 1)
      causes.push_back(fmt::format("class {} has only the {} {}", quote_text(label), unit_name,
                                   quote_text(*units.begin())));
  }
  if (causes.empty()) return "";
  return fmt::format(
      "Cross-validation requires at least two {}s in each class, but {}. To evaluate a model, add "
      "data or exclude such classes{}.",
      unit_name, join_truncated(causes, 8),
      has_groups ? " (in a table or a list, with `where`)" : "");
}

std::string format_experiment_section(const InferredDataset& inferred,
                                      const UnitsByClass& units_by_class,
                                      const StringVector& labels) {
  const Dataset& dataset = inferred.dataset;
  const bool is_regression = inferred.is_regression;
  size_t fold_count = 5;
  std::set<std::string> all_units;
  for (const auto& [label, units] : units_by_class) {
    all_units.insert(units.begin(), units.end());
    if (!is_regression) fold_count = std::min(fold_count, units.size());
  }
  fold_count = std::min(fold_count, all_units.size());
  if (units_by_class.size() < 2 || fold_count < 2) {
    return format_comment(
               diagnose_cross_validation(dataset, units_by_class) +
               " Then replace the next line, which only runs the pipeline, by `model: ensemble`.") +
           "experiment: diagrams\n";
  }
  const auto has_labelled_items = [&](SplitAssignment assignment) {
    return std::ranges::any_of(dataset.items, [&](const ItemMetadata& item) {
      return item.split == assignment && !item.label.empty();
    });
  };
  const bool has_predefined_split = has_labelled_items(SplitAssignment::train) &&
                                    has_labelled_items(SplitAssignment::test) &&
                                    !has_labelled_items(SplitAssignment::none);
  const std::string experiment_line =
      is_regression ? "experiment: regress  # the labels are numbers, and mostly distinct\n" : "";
  ConfigNode evaluation;
  evaluation.set(
      "type", ConfigNode::from_scalar(has_predefined_split ? "given_split" : "cross_validation"));
  if (!has_predefined_split)
    evaluation.set("folds", ConfigNode::from_scalar(std::to_string(fold_count)));
  const StringVector classes = is_regression ? StringVector{} : sort_class_labels(labels);
  if (const auto positive_index = find_positive_class(classes))
    evaluation.set("positive", ConfigNode::from_scalar(classes[*positive_index]));
  return fmt::format(
      "{}model: {{type: ensemble}}  # `ballast help` lists the models and the stages\n"
      "evaluation: {}\n",
      experiment_line, to_flow_yaml(evaluation));
}

void print_starter_config(const Arguments& arguments, const Communicator& communicator) {
  communicator.run_on_root([&] {
    const InferredDataset inferred = infer_dataset(
        arguments.get_string("PATH"), {arguments.get_string("--encoding"), has_continuous_labels});
    const Dataset& dataset = inferred.dataset;
    const UnitsByClass units_by_class = group_units_by_class(dataset);
    const auto labels = std::ranges::to<StringVector>(std::views::keys(units_by_class));
    StringVector comments{
        "Inferred from the data: review this config, save it, and pass it to `ballast run`.",
        fmt::format("{} items; {}.", dataset.items.size(),
                    labels.empty() ? "no labels" : "labels " + join_truncated(labels, 8))};
    for (const Channel& channel : dataset.channels) comments.push_back(format_channel(channel));
    comments.append_range(dataset.notes);
    comments.append_range(inferred.ignore_reasons);
    std::string header;
    for (const std::string& comment : comments) header += format_comment(comment);
    fmt::print(
        "{}{}{}{}", header, format_dataset_section(inferred.config),
        format_pipeline_section(make_default_pipeline(make_profile(inferred, labels.size()))),
        format_experiment_section(inferred, units_by_class, labels));
  });
}

}  // namespace

Command make_init_command() {
  return {"init",
          "Prints a starter config for your data.",
          {{"PATH",
            "A table, a file list, a directory of class subdirectories, a graph or time-series "
            "dataset, or an HDF5 or AnnData file."},
           {"--encoding", "The text encoding, such as cp1252 or utf-16. Default: UTF-8."}},
          print_starter_config};
}

}  // namespace ballast
