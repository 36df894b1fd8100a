#include <ballast/config/key_path.hpp>
#include <ballast/config/option.hpp>
#include <ballast/config/yaml.hpp>
#include <ballast/core/string_utils.hpp>
#include <ballast/report/paired_cases.hpp>
#include <ballast/report/score_table.hpp>
#include <ballast/report/suite_tables.hpp>
#include <ballast/statistics/pooled_metrics.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace ballast {
namespace {

Options make_layout_options(const StringVector& members) {
  using namespace accepts;
  const ValueType member_type{
      "a member of the suite", [members](const ConfigNode& node) {
        if (std::ranges::contains(members, node.as_string())) return node;
        node.throw_error(fmt::format("the suite has no member '{}'; {}", node.as_string(),
                                     suggest_name(node.as_string(), members)));
      }};
  const ValueType any_type{"a value", [](const ConfigNode& node) { return node; }};
  const auto add_selector_options = [&](Options options) {
    options.insert(options.end(), {{"member", optional(list_of(member_type)), "~", ""},
                                   {"where", map_of(any_type), "{}", ""},
                                   {"metric", optional(string()), "~", ""},
                                   {"pool", optional(boolean()), "~", ""},
                                   {"if_absent", optional(string()), "~", ""}});
    return options;
  };
  const Option name{"name", string(), required, ""};
  const ValueType cells_type = optional(list_of(optional(string())));
  const Options column_options =
      add_selector_options({name,
                            {"published", cells_type, "~", ""},
                            {"text", cells_type, "~", ""},
                            {"spread", boolean(), "true", ""},
                            {"against", optional(object(add_selector_options({}))), "~", ""}});
  return add_selector_options(
      {{"title", optional(string()), "~", ""},
       {"note", optional(string()), "~", ""},
       {"source", optional(string()), "~", ""},
       {"heading", optional(string()), "~", ""},
       {"decimals", optional(integer(0, 15)), "~", ""},
       {"mean", boolean(), "false", ""},
       {"rows", list_of(object(add_selector_options({name}))), required, ""},
       {"columns", list_of(object(column_options)), required, ""}});
}

void check_literal_cells(const ConfigNode& layout) {
  const size_t row_count = layout["rows"].children.size();
  for (const ConfigNode& column : layout["columns"].children) {
    for (const char* key : {"published", "text"}) {
      if (!column[key].is_null() && column[key].children.size() != row_count)
        column[key].throw_error(
            fmt::format("expected a value, or ~, for each of the {} rows", row_count));
    }
    if (!column["published"].is_null() && layout["source"].is_null())
      column["published"].throw_error(
          "'published' requires 'source' in the table, to cite the publication");
  }
}

// A map matches if every entry of `pattern` matches. As in a config, a scalar is shorthand for the
// `type` of a map, or for a list of one element.
bool matches_pattern(const ConfigNode* value, const ConfigNode& pattern) {
  if (value == nullptr) return false;
  if (pattern.is_map()) {
    return std::ranges::all_of(pattern.children, [&](const ConfigNode& entry) {
      return matches_pattern(find_by_path(*value, parse_key_path(*value, entry.key)), entry);
    });
  }
  if (pattern.is_list()) {
    return value->is_list() &&
           std::ranges::equal(value->children, pattern.children,
                              [](const ConfigNode& element, const ConfigNode& pattern_element) {
                                return matches_pattern(&element, pattern_element);
                              });
  }
  if (value->is_list())
    return value->children.size() == 1 && matches_pattern(&value->children[0], pattern);
  if (value->is_map()) return matches_pattern(value->find("type"), pattern);
  return value->type == pattern.type &&
         (value->scalar == pattern.scalar ||
          (parse_double(pattern.scalar) &&
           parse_double(pattern.scalar) == parse_double(value->scalar)));
}

// Returns `selector` with its entries replaced by the non-null entries of `overrides`; `where` is
// merged key by key.
ConfigNode merge_selectors(ConfigNode selector, const ConfigNode& overrides) {
  for (const ConfigNode& entry : overrides.children) {
    if (entry.key == "where") {
      for (const ConfigNode& value : entry.children) selector.find("where")->set(value.key, value);
    } else if (!entry.is_null() || selector.find(entry.key) == nullptr) {
      selector.set(entry.key, entry);
    }
  }
  return selector;
}

Cell parse_published_cell(const std::string& text) {
  const size_t separator_index = text.find(" ± ");
  const auto parse_number = [](std::string_view part) {
    return parse_double(part).value_or(not_a_number);
  };
  return {text, parse_number(text.substr(0, separator_index)),
          separator_index == std::string::npos
              ? not_a_number
              : parse_number(text.substr(separator_index + std::size(" ± ") - 1))};
}

class SuiteTableBuilder {
 public:
  SuiteTableBuilder(const ConfigNode& layout, const ResultsDirectory& suite)
      : layout_(layout), suite_(suite) {}

  PrintedTable build() && {
    table_ = {layout_["title"].scalar, {layout_["heading"].scalar}};
    table_.add_note(layout_["note"].scalar);
    for (const ConfigNode& row : layout_["rows"].children)
      table_.rows.push_back({{row["name"].as_string()}});
    if (layout_["mean"].as_bool()) table_.rows.push_back({{"Mean"}});
    for (const ConfigNode& column : layout_["columns"].children) add_column(column);
    add_positive_class_note();
    return std::move(table_);
  }

 private:
  void add_positive_class_note() {
    StringVector entries;
    std::set<std::string> all_classes;
    for (const auto& [row, classes] : positive_classes_) {
      all_classes.insert_range(classes);
      entries.push_back(
          fmt::format("'{}' in {}", join(classes, "' or '"), table_.rows[row][0].text));
    }
    if (all_classes.empty()) return;
    table_.add_note(fmt::format("The positive class is {}.", all_classes.size() == 1
                                                                 ? "'" + *all_classes.begin() + "'"
                                                                 : join(entries)));
  }

  void add_column(const ConfigNode& column) {
    const bool is_published = !column["published"].is_null();
    const ConfigNode& literal_cells = column[is_published ? "published" : "text"];
    table_.header.push_back(column["name"].as_string() + (is_published ? " (published)" : ""));
    if (is_published) {
      table_.add_note(fmt::format("Published figures are from {}, and were not reproduced here.",
                                  layout_["source"].as_string()));
    }
    double sum = 0;
    const auto& rows = layout_["rows"].children;
    for (size_t r = 0; r < rows.size(); ++r) {
      const ConfigNode selector = merge_selectors(merge_selectors(layout_, rows[r]), column);
      const Cell cell = is_published ? parse_published_cell(literal_cells.children[r].scalar)
                        : !literal_cells.is_null() ? Cell{literal_cells.children[r].scalar}
                                                   : make_measured_cell(selector, r);
      sum += cell.value;
      table_.rows[r].push_back(cell);
    }
    if (!layout_["mean"].as_bool()) return;
    // A mean over a subset of the rows would not be comparable with those of the other columns.
    table_.rows.back().push_back(
        std::isnan(sum) || !column["against"].is_null()
            ? Cell{}
            : Cell::from_value(divide_as_double(sum, rows.size()), not_a_number,
                               get_decimals(merge_selectors(layout_, column))));
  }

  static std::string get_metric_name(const ConfigNode& selector) {
    return selector["metric"].is_null() ? "accuracy" : selector["metric"].as_string();
  }

  static int get_decimals(const ConfigNode& selector) {
    if (!selector["decimals"].is_null()) return checked_cast<int>(selector["decimals"].as_int64());
    return get_display_scale(get_metric_name(selector)) == 1 ? -3 : 1;
  }

  // Returns the cases that match `selector`. If there are none, or one was not run, adds a note
  // with the reason and returns an empty list.
  std::vector<const CaseResults*> find_cases(const ConfigNode& selector) {
    std::vector<const CaseResults*> matching_cases;
    StringVector missing_members;
    for (const std::string& member : selector["member"].as_strings()) {
      const auto study = std::ranges::find(suite_.studies, member, &StudyResults::name);
      if (study == suite_.studies.end()) {
        missing_members.push_back(member);
        continue;
      }
      for (const CaseResults& case_results : study->cases) {
        const auto [config, is_new] = configs_.try_emplace(&case_results);
        if (is_new) config->second = case_results.read_config();
        if (matches_pattern(&config->second, selector["where"]))
          matching_cases.push_back(&case_results);
      }
    }
    if (matching_cases.size() > 1 && selector["pool"].scalar != "true") {
      selector["member"].throw_error(fmt::format(
          "{} cases match {}; select one with 'where', or average them with 'pool: true'",
          matching_cases.size(), to_flow_yaml(selector["where"])));
    }
    const auto not_run = std::ranges::find(matching_cases, 0, &CaseResults::get_task_count);
    if (!matching_cases.empty() && not_run == matching_cases.end()) return matching_cases;
    if (!matching_cases.empty()) {
      table_.add_note((*not_run)->format_missing_data_message());
    } else if (missing_members.empty()) {
      table_.add_note(fmt::format("Not run: no case of {} has {}.",
                                  join(selector["member"].as_strings()),
                                  to_flow_yaml(selector["where"])));
    } else {
      table_.add_note(fmt::format("Not run: {} has no results. {}", join(missing_members),
                                  selector["if_absent"].is_null()
                                      ? "Run the suite to see which data is missing."
                                      : selector["if_absent"].as_string()));
    }
    return {};
  }

  Cell make_measured_cell(const ConfigNode& selector, size_t row_index) {
    if (selector["member"].is_null()) return {};
    const auto cases = find_cases(selector);
    if (cases.empty()) return {"not run"};
    const std::string metric = get_metric_name(selector);
    for (const CaseResults* case_results : cases) {
      if (case_results->positive_class.empty() || !depends_on_positive_class(metric)) continue;
      if (!std::ranges::contains(positive_classes_[row_index], case_results->positive_class))
        positive_classes_[row_index].push_back(case_results->positive_class);
    }
    if (!selector["against"].is_null()) return make_comparison_cell(*cases.front(), selector);
    DoubleVector values;
    double stddev = not_a_number;
    for (const CaseResults* case_results : cases) {
      if (metric == "seconds") {
        values.push_back(std::ranges::min(case_results->task_seconds));
        continue;
      }
      if (!case_results->metrics.contains(metric)) {
        StringVector available{"seconds"};
        for (const auto& [name, mean] : case_results->metrics) available.push_back(name);
        selector["member"].throw_error(
            fmt::format("has no metric '{}'; {}", metric, suggest_name(metric, available)));
      }
      values.push_back(case_results->make_cell(metric).value);
      stddev = case_results->make_cell(metric).stddev;
    }
    if (cases.size() > 1) stddev = compute_mean_and_stddev(values).stddev;
    if (!selector["spread"].as_bool()) stddev = not_a_number;
    if (!std::isnan(stddev)) {
      table_.add_note(
          cases.size() > 1
              ? "In a cell that pools cases, the standard deviation is over those cases."
              : get_stddev_note(*cases.front()));
    }
    return Cell::from_value(compute_mean_and_stddev(values).mean, stddev, get_decimals(selector));
  }

  Cell make_comparison_cell(const CaseResults& first, const ConfigNode& selector) {
    if (selector["pool"].scalar == "true" || selector["against"]["pool"].scalar == "true")
      selector["against"].throw_error(
          "'against' compares two single cases, so it cannot be combined with 'pool'");
    const auto reference_cases = find_cases(merge_selectors(selector, selector["against"]));
    if (reference_cases.empty()) return {"not run"};
    const std::string metric = get_metric_name(selector);
    const auto comparison = comparator_.compare(first, *reference_cases.front(), metric);
    if (!comparison) {
      table_.add_note(
          "Not paired: the two cases differ in their data, splits or positive class, or lack the "
          "metric.");
      return {"not paired"};
    }
    table_.add_note(
        "Each difference is shown with its 95% confidence interval and a p-value that is not "
        "adjusted for multiple comparisons.");
    table_.add_note(comparison->method_description);
    return {fmt::format("{}, p = {}", format_difference(comparison->test, metric),
                        Cell::from_value(comparison->test.p_value, not_a_number, -2).text)};
  }

  const ConfigNode& layout_;
  const ResultsDirectory& suite_;
  PrintedTable table_;
  CaseComparator comparator_;
  std::map<const CaseResults*, ConfigNode> configs_;
  std::map<size_t, StringVector> positive_classes_;  // by row
};

}  // namespace

ConfigNode parse_table_layouts(const ConfigNode& suite_file) {
  const ConfigNode* tables = suite_file.find("tables");
  const ConfigNode* members = suite_file.find("suite");
  if (tables == nullptr || tables->is_null() || members == nullptr) return {ConfigNode::Type::map};
  ConfigNode layouts =
      accepts::map_of(accepts::object(make_layout_options(members->get_keys()))).resolve(*tables);
  for (const ConfigNode& layout : layouts.children) check_literal_cells(layout);
  return layouts;
}

PrintedTable make_suite_table(const ConfigNode& layout, const ResultsDirectory& suite) {
  return SuiteTableBuilder(layout, suite).build();
}

}  // namespace ballast
