#include <ballast/datasets/confounding_columns.hpp>
#include <ballast/formats/cells.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

namespace ballast {
namespace {

constexpr size_t max_screened_column_count = 100;
constexpr size_t max_screened_item_count = 20'000;
// Rows up to this line are compared with the first row of their item. A limit on their count would
// depend on which rows a reader skips.
constexpr size_t max_compared_line_number = 10'000;
// The family-wise level over the columns, and the minimum fraction of the variance explained.
constexpr double confounder_level = 0.01;
constexpr double min_confounder_strength = 0.1;
// Numbers with more distinct values than this are ordered, and others are levels.
constexpr size_t max_nominal_number_count = 10;

// Returns a number that increases with the date at the start of `text`: year first, or year last
// with the day first if `is_day_first`. Returns NaN if there is no such date.
double parse_date_order(const std::string& text, bool is_day_first) {
  std::array<double, 3> fields{};
  size_t position = 0;
  for (size_t f = 0; f < fields.size(); ++f) {
    const size_t end = std::min(text.find_first_not_of("0123456789", position), text.size());
    if (end == position || (f < 2 && text.find_first_of("-/.", end) != end)) return not_a_number;
    fields[f] = parse_double(text.substr(position, end - position)).value_or(not_a_number);
    position = end + 1;
  }
  if (fields[0] <= 31)
    std::swap(fields[0], fields[2]);
  else
    is_day_first = true;
  const auto [year, middle, last] = fields;
  const double month = is_day_first ? middle : last;
  return month <= 12 ? (year * 13 + month) * 32 + (is_day_first ? last : middle) : not_a_number;
}

// A variable as level indices or, if `level_count` is 0, as mid-ranks.
struct ScreenedVariable {
  DoubleVector codes;
  size_t level_count = 0;

  [[nodiscard]] size_t get_degrees_of_freedom() const {
    return level_count == 0 ? 1 : level_count - 1;
  }
};

// Returns `values` as numbers or as dates; empty if they are neither.
DoubleVector parse_ordered_values(const StringVector& values) {
  DoubleVector numbers(values.size());
  for (const int format : {0, 1, 2}) {
    std::ranges::transform(values, numbers.begin(), [&](const std::string& value) {
      return format == 0 ? parse_double(value).value_or(not_a_number)
                         : parse_date_order(value, format == 1);
    });
    if (std::ranges::none_of(numbers, [](double x) { return std::isnan(x); })) return numbers;
  }
  return {};
}

ScreenedVariable encode_screened_variable(const StringVector& values) {
  std::map<std::string_view, size_t> levels;
  ScreenedVariable variable;
  for (const std::string& value : values) {
    variable.codes.push_back(
        static_cast<double>(levels.try_emplace(value, levels.size()).first->second));
  }
  variable.level_count = levels.size();
  if (levels.size() <= std::min(max_nominal_number_count, values.size() / 2)) return variable;
  const DoubleVector numbers = parse_ordered_values(values);
  if (numbers.empty()) return variable;
  DoubleVector sorted = numbers;
  std::ranges::sort(sorted);
  for (size_t i = 0; i < numbers.size(); ++i) {
    const auto ties = std::ranges::equal_range(sorted, numbers[i]);
    variable.codes[i] =
        divide_as_double(ties.begin() - sorted.begin() + (ties.end() - sorted.begin()), 2);
  }
  variable.level_count = 0;
  return variable;
}

// Returns Pillai's trace: Pearson's chi-squared over the count for two nominal variables, and
// otherwise the fraction of the variance of the ranks that the other variable explains.
double compute_pillai_trace(const ScreenedVariable& x, const ScreenedVariable& y) {
  if (x.level_count == 0 && y.level_count > 0) return compute_pillai_trace(y, x);
  const size_t count = x.codes.size();
  std::map<double, double> x_counts;
  for (const double code : x.codes) ++x_counts[code];
  double trace = 0;
  if (y.level_count > 0) {
    std::map<double, double> y_counts;
    std::map<std::pair<double, double>, double> joint_counts;
    for (size_t i = 0; i < count; ++i) {
      ++y_counts[y.codes[i]];
      ++joint_counts[{x.codes[i], y.codes[i]}];
    }
    for (const auto& [cell, n] : joint_counts)
      trace += n * n / (x_counts[cell.first] * y_counts[cell.second]);
    return trace - 1;
  }
  const double mean_rank = divide_as_double(count, 2);
  std::map<double, double> y_sums;
  double x_squares = 0;
  double y_squares = 0;
  double products = 0;
  for (size_t i = 0; i < count; ++i) {
    const double x_offset = x.codes[i] - mean_rank;
    const double y_offset = y.codes[i] - mean_rank;
    y_sums[x.codes[i]] += y_offset;
    x_squares += x_offset * x_offset;
    y_squares += y_offset * y_offset;
    products += x_offset * y_offset;
  }
  if (x.level_count == 0) return products * products / (x_squares * y_squares);
  for (const auto& [code, sum] : y_sums) trace += sum * sum / x_counts[code];
  return trace / y_squares;
}

// Wilson and Hilferty's approximation.
double approximate_chi_squared_tail(double statistic, size_t degrees_of_freedom) {
  const double variance = divide_as_double(2, 9 * degrees_of_freedom);
  const double root = std::cbrt(divide_as_double(statistic, degrees_of_freedom));
  return std::erfc((root - 1 + variance) / std::sqrt(2 * variance)) / 2;
}

}  // namespace

ConfounderScreen::ConfounderScreen(size_t column_count, std::span<const size_t> used_columns) {
  std::vector<bool> is_used(column_count);
  for (const size_t column : used_columns) is_used[column] = true;
  for (size_t column = 0; column < column_count; ++column) {
    if (!is_used[column] && screened_columns_.size() < max_screened_column_count)
      screened_columns_.push_back({column});
  }
}

void ConfounderScreen::add_row(CsvReader& reader, size_t item_index) {
  if (screened_columns_.empty()) return;
  const bool is_new_item = item_index == item_count_;
  if (is_new_item) ++item_count_;
  if (item_index >= max_screened_item_count ||
      (!is_new_item && reader.get_line_number() > max_compared_line_number))
    return;
  std::erase_if(screened_columns_, [&](ScreenedColumn& screened) {
    std::string value =
        normalise_label(reader.get_cell(screened.column), reader.get_layout().decimal_mark);
    if (!is_new_item) return value != screened.values[item_index];
    screened.values.push_back(std::move(value));
    return false;
  });
}

StringVector ConfounderScreen::list_warnings(std::span<const ItemMetadata> items,
                                             const CsvReader& reader) const {
  StringVector warnings;
  for (const auto& [column, values] : screened_columns_) {
    StringVector labels;
    StringVector column_values;
    // The replicates of a group are one observation.
    std::set<std::pair<std::string_view, std::string_view>> seen_units;
    for (size_t i = 0; i < values.size(); ++i) {
      const ItemMetadata& item = items[i];
      if (item.label.empty() || values[i].empty() ||
          (!item.group.empty() && !seen_units.emplace(item.group, item.label).second))
        continue;
      labels.push_back(item.label);
      column_values.push_back(values[i]);
    }
    if (labels.size() < 2) continue;
    const ScreenedVariable x = encode_screened_variable(column_values);
    const ScreenedVariable y = encode_screened_variable(labels);
    const size_t min_rank = std::min(x.get_degrees_of_freedom(), y.get_degrees_of_freedom());
    if (min_rank == 0 || 2 * std::max(x.level_count, y.level_count) > labels.size()) continue;
    const double trace = compute_pillai_trace(x, y);
    const double strength = divide_as_double(trace, min_rank);
    const double p_value =
        approximate_chi_squared_tail(trace * static_cast<double>(labels.size() - 1),
                                     x.get_degrees_of_freedom() * y.get_degrees_of_freedom());
    if (std::isnan(strength) || strength < min_confounder_strength ||
        p_value > divide_as_double(confounder_level, screened_columns_.size()))
      continue;
    const std::string name = reader.get_label(column);
    const bool is_batch_like = x.level_count > 0 || !is_number(column_values.front());
    warnings.push_back(fmt::format(
        "the unused column '{}' predicts the label (R^2 {:.2f}), so the results may reflect it "
        "instead; {}",
        name, strength,
        is_batch_like
            ? fmt::format("if it is a site, a date or a run, set `batch: {}` and `evaluation: "
                          "leave_one_batch_out`",
                          name)
            : fmt::format(
                  "if it is a property of the subjects, such as age, set `covariates: [{}]`",
                  name)));
  }
  return warnings;
}

}  // namespace ballast
