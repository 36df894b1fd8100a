#include <ballast/core/error.hpp>
#include <ballast/core/string_utils.hpp>
#include <ballast/measure/covariates.hpp>

#include <algorithm>
#include <cmath>
#include <set>

namespace ballast {
namespace {

constexpr size_t max_covariate_level_count = 50;
// A covariate with text and more distinct numbers than this is a numeric one with a typo.
constexpr size_t max_numeric_level_count = 5;

// Returns NaN unless `text` is a finite number.
double parse_covariate_number(const std::string& text) {
  const double value = parse_double(text).value_or(not_a_number);
  return std::isfinite(value) ? value : not_a_number;
}

std::string format_item_subject(const std::string& id) {
  return id.empty() ? "the item" : "item '" + id + "'";
}

const std::string& get_covariate_value(const Covariates& covariates, const std::string& name,
                                       const std::string& id) {
  const auto entry = covariates.find(name);
  if (entry == covariates.end())
    throw InputError("{} lacks the covariate '{}', which is required", format_item_subject(id),
                     name);
  return entry->second;
}

// Returns the distinct values of the covariate `name`, or none if it is numeric.
StringVector list_covariate_levels(std::span<const ItemMetadata> items, const std::string& name) {
  std::set<std::string> levels;
  size_t number_count = 0;
  const ItemMetadata* text_item = nullptr;
  for (const ItemMetadata& item : items) {
    const std::string& value = get_covariate_value(item.covariates, name, item.id);
    if (value.empty() || !levels.insert(value).second) continue;
    if (!std::isnan(parse_covariate_number(value))) {
      ++number_count;
    } else if (text_item == nullptr) {
      text_item = &item;
    }
  }
  if (levels.empty()) throw InputError("covariate '{}' is missing in every item", name);
  if (text_item == nullptr) return {};
  if (number_count > max_numeric_level_count) {
    throw InputError(
        "covariate '{}' is numeric, but item '{}' has '{}'; use a finite number, or NA for a "
        "missing value",
        name, text_item->id, text_item->covariates.at(name));
  }
  if (levels.size() > max_covariate_level_count) {
    throw InputError(
        "covariate '{}' has {} levels, above the maximum of {}; if it identifies subjects or "
        "batches, use `group` or `batch`",
        name, levels.size(), max_covariate_level_count);
  }
  return {levels.begin(), levels.end()};
}

// Returns the array `imputed` and, for a categorical covariate, `levels`.
DataTree fit_covariate_columns(const StringVector& training_values, bool is_numeric) {
  if (is_numeric) {
    DoubleVector numbers;
    for (const std::string& value : training_values)
      numbers.push_back(parse_covariate_number(value));
    std::ranges::sort(numbers);
    return {
        .arrays = {{"imputed", {DoubleVector{numbers.empty() ? 0 : numbers[numbers.size() / 2]}}}}};
  }
  std::map<std::string, size_t> counts;
  for (const std::string& value : training_values) ++counts[value];
  const auto mode =
      std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; });
  StringVector levels;
  DoubleVector imputed;
  for (const auto& [level, count] : counts) {
    if (counts.size() <= 2 && level == counts.begin()->first) continue;
    levels.push_back(level);
    imputed.push_back(level == mode->first ? 1 : 0);
  }
  return {.arrays = {{"imputed", {std::move(imputed)}}, {"levels", {std::move(levels)}}}};
}

std::string format_covariate_channel_name(size_t column) {
  return "covariate_" + std::to_string(column);
}

}  // namespace

bool has_covariates(std::span<const ItemMetadata> items) {
  return std::ranges::any_of(items,
                             [](const ItemMetadata& item) { return !item.covariates.empty(); });
}

DataTree fit_covariate_encoding(std::span<const ItemMetadata> items,
                                std::span<const size_t> training_indices) {
  std::set<std::string> names;
  for (const ItemMetadata& item : items) {
    for (const auto& [name, value] : item.covariates) names.insert(name);
  }
  DataTree encoding;
  for (const std::string& name : names) {
    StringVector valid_levels = list_covariate_levels(items, name);
    StringVector training_values;
    for (const size_t index : training_indices) {
      const std::string& value = items[index].covariates.at(name);
      if (!value.empty()) training_values.push_back(value);
    }
    DataTree covariate = fit_covariate_columns(training_values, valid_levels.empty());
    covariate.attributes["name"] = name;
    if (!valid_levels.empty()) covariate.arrays["valid_levels"] = {std::move(valid_levels)};
    encoding.groups.emplace(std::to_string(encoding.groups.size()), std::move(covariate));
  }
  return encoding;
}

Channels list_covariate_channels(const DataTree& encoding) {
  Channels channels;
  const auto add_channel = [&](const std::string& axis, const char* unit) {
    channels.push_back({format_covariate_channel_name(channels.size()), Kind::cloud, {axis}, unit});
  };
  for (const auto& [key, covariate] : encoding.groups) {
    const std::string& name = covariate.get_string("name");
    if (!covariate.arrays.contains("valid_levels")) {
      add_channel(name, numeric_covariate_unit);
      continue;
    }
    for (const std::string& level : covariate.get_strings("levels"))
      add_channel(fmt::format("{}={}", name, level), indicator_covariate_unit);
  }
  return channels;
}

DoubleVector encode_covariates(const DataTree& encoding, const Covariates& covariates,
                               const std::string& id) {
  DoubleVector columns;
  for (const auto& [key, covariate] : encoding.groups) {
    const std::string& name = covariate.get_string("name");
    const std::string& value = get_covariate_value(covariates, name, id);
    const auto throw_invalid_value = [&](const std::string& expected) {
      throw InputError("{}, covariate '{}': expected {}, or a missing value; got '{}'",
                       format_item_subject(id), name, expected, value);
    };
    if (!covariate.arrays.contains("valid_levels")) {
      columns.push_back(value.empty() ? covariate.get_doubles("imputed", 1).front()
                                      : parse_covariate_number(value));
      if (!std::isfinite(columns.back())) throw_invalid_value("a finite number");
      continue;
    }
    const StringVector& levels = covariate.get_strings("levels");
    const StringVector& valid_levels = covariate.get_strings("valid_levels");
    if (value.empty()) {
      columns.append_range(covariate.get_doubles("imputed", levels.size()));
      continue;
    }
    if (!std::ranges::contains(valid_levels, value))
      throw_invalid_value("one of " + join(valid_levels));
    for (const std::string& level : levels) columns.push_back(value == level ? 1 : 0);
  }
  return columns;
}

Channels append_covariate_channels(Channels channels, const DataTree& pipeline_state) {
  if (pipeline_state.groups.contains(covariate_state_name))
    channels.append_range(list_covariate_channels(pipeline_state.get_group(covariate_state_name)));
  return channels;
}

void set_covariate_channels(Item& item, const std::string& id, const DataTree& pipeline_state) {
  const auto encoding = pipeline_state.groups.find(covariate_state_name);
  if (encoding == pipeline_state.groups.end()) return;
  for (size_t column = 0; const double x : encode_covariates(encoding->second, item.covariates, id))
    item.set(format_covariate_channel_name(column++), counting_measure(1, {x}));
}

}  // namespace ballast
