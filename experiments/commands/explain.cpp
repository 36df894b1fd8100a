#include <ballast/api/model_file.hpp>
#include <ballast/core/error.hpp>
#include <ballast/core/string_utils.hpp>
#include <ballast/estimators/model_explainer.hpp>
#include <ballast/formats/hdf5/tree_file.hpp>
#include <ballast/report/text_table.hpp>

#include "commands/explain_regions.hpp"
#include "commands/model_arguments.hpp"

#include <algorithm>

namespace ballast {
namespace {

constexpr size_t default_region_count = 10;

StringVector format_bar_origins(const Model& model, std::span<const Provenance::BarOrigin> origins,
                                size_t max_bar_count) {
  StringVector lines;
  double omitted_bar_count = 0;
  for (const Provenance::BarOrigin& origin : origins) {
    if (lines.size() < max_bar_count) {
      lines.push_back(format_bar_origin(origin, model.input_channels));
    } else {
      omitted_bar_count += origin.bar.multiplicity;
    }
  }
  if (omitted_bar_count > 0) lines.push_back(fmt::format("and {} more", omitted_bar_count));
  return lines;
}

std::string format_item_explanation(const Model& model, const std::string& id,
                                    const ItemExplanation& explanation, size_t max_bar_count) {
  // A regression target can be large relative to its range (a date, for example), so it needs more
  // digits.
  const int precision = model.classes.empty() ? 12 : 6;
  const auto make_row = [precision](double value, const std::string& description) {
    return StringVector{"", fmt::format("{:+.{}g}", value, precision), description};
  };
  std::vector<StringVector> rows{make_row(explanation.base_value, "before any region")};
  for (const auto& [contribution, description, bar_origins] : explanation.findings) {
    rows.push_back(make_row(contribution, description));
    for (const std::string& line : format_bar_origins(model, bar_origins, max_bar_count))
      rows.push_back({"", "", "  " + line});
  }
  if (explanation.other_region_count > 0)
    rows.push_back(make_row(explanation.other_contribution,
                            fmt::format("{} other regions", explanation.other_region_count)));
  return fmt::format(
      "{}: {}{}; {} {:.{}g}\n{}\n", id, model.format_prediction(explanation.prediction.value),
      explanation.probability ? fmt::format(", with probability {:.3f}", *explanation.probability)
                              : "",
      explanation.score_name, explanation.score, precision, format_table(rows));
}

size_t get_count_limit(const Arguments& arguments, const std::string& name, size_t default_value) {
  const size_t count = arguments.has(name) ? arguments.get_integer(name) : default_value;
  return count == 0 ? std::numeric_limits<size_t>::max() : count;
}

void print_listing(const RegionListing& listing, const std::string& format,
                   const std::function<std::vector<Gate>()>& list_gates) {
  if (format == "text" || format == "json") {
    fmt::print("{}", format == "text" ? listing.text : format_json(listing));
    return;
  }
  const std::vector<Gate> gates = format == "csv" ? std::vector<Gate>() : list_gates();
  const std::string text = format == "csv" ? format_csv(listing) : format_gating_ml(gates);
  fmt::print(stderr, "{}\n", listing.verdict);
  for (const Gate& gate : gates) {
    if (!gate.omission.empty()) fmt::print(stderr, "{}\n", gate.omission);
  }
  fmt::print("{}", text);
}

void print_regions(const Arguments& arguments) {
  if (arguments.has("--region")) throw InputError("--region: requires PATH, the items to export");
  const StringVector formats{"text", "json", "csv", "gating-ml"};
  const std::string format = to_lower(arguments.get_string("--format", formats.front()));
  if (!std::ranges::contains(formats, format))
    throw InputError("--format {}: unknown format; {}", format, suggest_name(format, formats));
  const size_t max_count =
      get_count_limit(arguments, "--top", format == "text" ? default_region_count : 0);
  const std::filesystem::path file = find_model_file(arguments.get_string("MODEL"));
  if (const auto test = open_region_test_argument(arguments)) {
    run_with_error_context([&] { return file.string(); },
                           [&] {
                             print_listing(list_tested_regions(*test, max_count), format,
                                           [&] { return test->list_gates(max_count); });
                           });
    return;
  }
  const Model model =
      read_model(file, arguments.get_integer("--case"), arguments.get_integer("--task"));
  const RegionListing listing = list_model_regions(model, max_count);
  print_listing(listing, format, [&] {
    const GateFormatter formatter = GateFormatter::from_model(model);
    std::vector<Gate> gates;
    for (const RegionListing::Row& row : listing.rows)
      gates.push_back(formatter.format_gate(row.region, gates.size() + 1));
    return gates;
  });
}

void run_explain_command(const Arguments& arguments, const Communicator& communicator) {
  if (!arguments.has("PATH")) {
    communicator.run_on_root([&] { print_regions(arguments); });
    return;
  }
  const std::string format =
      to_lower(arguments.get_string("--format", arguments.has("--region") ? "csv" : "text"));
  if (format == "csv") {
    print_region_export(arguments, communicator);
    return;
  }
  const Model model = load_model_argument(arguments, communicator);
  std::unique_ptr<ModelExplainer> explainer;
  communicator.run_and_sync_errors([&] {
    if (arguments.has("--region"))
      throw InputError("--format {}: the points of --region are available only as csv", format);
    if (format != "text")
      throw InputError("--format {}: the items at PATH are available only as text or csv", format);
    explainer = std::make_unique<ModelExplainer>(model);
  });
  const size_t max_region_count = get_count_limit(arguments, "--top", default_region_count);
  const size_t max_bar_count = get_count_limit(arguments, "--bars", 3);
  const auto dataset = open_path_argument(model, arguments, communicator);
  const std::string text = format_items(*dataset, communicator, [&](size_t index, Item& item) {
    const std::string& id = dataset->data.items[index].id;
    return format_item_explanation(model, id, explainer->explain_item(item, id, max_region_count),
                                   max_bar_count);
  });
  if (communicator.is_root()) fmt::print("{}", text);
}

}  // namespace

std::unique_ptr<StoredRegionTest> open_region_test_argument(const Arguments& arguments) {
  const std::filesystem::path file = find_model_file(arguments.get_string("MODEL"));
  if (!std::filesystem::is_regular_file(file)) return nullptr;
  const hdf5::Group root = hdf5::open_versioned_file(file);
  const std::string case_path = fmt::format("cases/{}", arguments.get_integer("--case"));
  if (!root.is_group(
          fmt::format("{}/tasks/{}/regions", case_path, arguments.get_integer("--task"))))
    return nullptr;
  return run_with_error_context(
      [&] { return file.string(); },
      [&] { return std::make_unique<StoredRegionTest>(root.open_group(case_path)); });
}

Command make_explain_command() {
  std::vector<Argument> arguments = make_model_arguments(Argument::Arity::zero_or_one);
  arguments.push_back(
      {"--top", "Maximum number of regions to list; 0 lists all. Default: 10 for text, else all.",
       Argument::Arity::one_integer});
  arguments.push_back({"--format",
                       "The output format: text, json, csv or gating-ml. With PATH: text, or csv "
                       "for the items x regions table. Default: text."});
  arguments.push_back({"--region",
                       "With PATH, the rank of a region; prints the points inside it as CSV.",
                       Argument::Arity::one_integer});
  arguments.push_back({"--bars",
                       "For planar clouds or graphs, the maximum number of bars per region whose "
                       "points or vertices are listed; 0 lists all. Default: 3.",
                       Argument::Arity::one_integer});
  return {"explain",
          "Prints the regions of a model or a region test, with their evidence or, with PATH, each "
          "region's contribution to each item's score.",
          arguments, run_explain_command};
}

}  // namespace ballast
