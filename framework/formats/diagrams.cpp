#include <ballast/core/error.hpp>
#include <ballast/core/string_utils.hpp>
#include <ballast/formats/diagrams.hpp>
#include <ballast/formats/lines.hpp>
#include <ballast/topology/diagram.hpp>

#include <algorithm>
#include <cmath>

namespace ballast {
namespace {

constexpr const char* infinite_death_hint = "write inf for an infinite death";

// Returns the first of `names` that occurs in `columns`, or an empty string.
std::string find_first_column_name(const StringVector& columns,
                                   std::initializer_list<const char*> names) {
  const auto* found = std::ranges::find_if(
      names, [&](const char* name) { return find_column(columns, name).has_value(); });
  return found == names.end() ? "" : *found;
}

template <class Predicate>
bool all_points_satisfy(const Measure& measure, Predicate predicate) {
  for (size_t i = 0; i < measure.size(); ++i) {
    if (!predicate(measure.get_point(i))) return false;
  }
  return true;
}

FiltrationBar make_bar(std::span<const double> point, double weight, bool is_squared) {
  const double raw_birth = point[point.size() - 2];
  if (std::isnan(raw_birth)) throw InputError("the birth is NaN; pad arrays with rows of zeros");
  if (std::isnan(point.back())) throw InputError("the death is NaN; {}", infinite_death_hint);
  if (raw_birth == -infinity) {
    throw InputError(
        "the birth is -inf, which is not supported; write the minimum of the filtration instead");
  }
  if (point.back() == -infinity)
    throw InputError("the death is -inf; negate the values of a superlevel diagram");
  const auto [birth, death] = std::minmax(raw_birth, point.back());
  if (weight < 0 || !std::isfinite(weight))
    throw InputError("the weight is {}; it must be finite and non-negative", weight);
  if (!is_squared) return {birth, death, weight};
  if (birth < 0) throw InputError("expected a squared radius >= 0, found {}", birth);
  return {std::sqrt(birth), std::sqrt(death), weight};
}

}  // namespace

bool is_homology_dimension(double value) {
  return value >= 0 && value <= 99 && value == std::trunc(value);
}

std::optional<size_t> parse_homology_dimension(std::string_view name) {
  const bool has_prefix = name.starts_with('H') || name.starts_with('h');
  if (!has_prefix || name.size() < 2 || name.size() > 3 ||
      name.find_first_not_of("0123456789", 1) != std::string_view::npos)
    return std::nullopt;
  return std::stoul(std::string(name.substr(1)));
}

bool has_diagram_columns(const StringVector& columns) {
  return find_column(columns, "birth") && find_column(columns, "death");
}

ColumnSelection select_bar_columns(const StringVector& columns,
                                   const std::vector<bool>& is_candidate,
                                   ColumnOptions column_options) {
  if (column_options.weight.empty())
    column_options.weight = find_first_column_name(columns, {"weight", "multiplicity", "count"});
  if (column_options.coordinates.empty() && has_diagram_columns(columns)) {
    column_options.coordinates = {
        find_first_column_name(columns, {"dimension", "dim", "degree", "homology_dimension"}),
        "birth", "death"};
    std::erase(column_options.coordinates, "");
    // An unknown column may be the dimension, and ignoring it would merge different diagrams.
    const StringVector all_axes = select_columns(columns, is_candidate,
                                                 {{},
                                                  column_options.ignore,
                                                  column_options.weight,
                                                  column_options.requires_ignored_columns})
                                      .axes;
    if (column_options.coordinates.size() == 2 && all_axes.size() > 2)
      column_options.coordinates.clear();
  }
  ColumnSelection selection = select_columns(columns, is_candidate, column_options);
  const size_t column_count = selection.coordinates.size();
  const bool has_column_names =
      !columns[selection.coordinates[0]].empty() && !is_number(selection.axes[0]);
  if (column_count < 2 || column_count > 3 ||
      (has_column_names && column_options.coordinates.empty())) {
    throw InputError(
        "expected the diagram columns [dimension,] birth, death, found {}; list them in that order "
        "in `columns`",
        join(selection.axes));
  }
  return selection;
}

void move_dimension_first(Measure& bars) {
  if (bars.dimension != 3) return;
  // If the first and last columns both contain small integers, birth <= death breaks the tie.
  const auto score_column_order = [&](size_t dimension_column, size_t birth_column) {
    if (!all_points_satisfy(bars,
                            [=](auto row) { return is_homology_dimension(row[dimension_column]); }))
      return 0;
    return all_points_satisfy(bars,
                              [=](auto row) { return row[birth_column] <= row[birth_column + 1]; })
               ? 2
               : 1;
  };
  const int score_if_first = score_column_order(0, 1);
  const int score_if_last = score_column_order(2, 0);
  if (score_if_last > score_if_first) bars = project(bars, std::vector<size_t>{2, 0, 1});
  if (score_if_last == score_if_first && bars.size() > 0) {
    throw InputError(
        "the dimension column is ambiguous; set `columns: [1, 2, 3]` if it is the first, or "
        "`columns: [3, 1, 2]` if it is the last");
  }
}

std::map<std::string, Measure> split_diagrams(Measure bars, bool is_squared,
                                              const InfiniteDeath& infinite_death) {
  replace_sentinels(bars, infinite_death);
  std::map<double, Bars> by_dimension;
  if (bars.dimension == 2) by_dimension[-1];
  for (size_t i = 0; i < bars.size(); ++i) {
    run_with_error_context(
        [&] { return fmt::format("point {}", i + 1); },
        [&] {
          const double dimension = bars.dimension == 2 ? -1 : bars.get_point(i)[0];
          if (bars.dimension > 2 && !is_homology_dimension(dimension))
            throw InputError("expected a homology dimension (an integer from 0 to 99), found {}",
                             dimension);
          by_dimension[dimension].push_back(
              make_bar(bars.get_point(i), bars.weights[i], is_squared));
        });
  }
  std::map<std::string, Measure> diagrams;
  for (auto& [dimension, dimension_bars] : by_dimension) {
    const std::string name =
        dimension < 0 ? default_diagram_name : fmt::format("H{}", static_cast<int>(dimension));
    diagrams[name] = make_diagram(std::move(dimension_bars));
  }
  return diagrams;
}

Measure read_pers(const Source& source) {
  LineReader lines(source);
  Measure bars{3};
  size_t width = 0;
  for (Cells tokens; lines.read_tokens(tokens); bars.weights.push_back(1)) {
    if (width == 0) width = std::clamp<size_t>(tokens.size(), 2, 4);
    if (tokens.size() != width) {
      lines.throw_error(
          fmt::format("expected {} numbers of `[[field] dimension] birth death`, found {}", width,
                      quote_text(lines.get_line())));
    }
    bars.dimension = std::min<size_t>(width, 3);
    for (const std::string_view token : std::span(tokens).last(bars.dimension)) {
      double& value = bars.coordinates.emplace_back();
      if (try_parse_double(token, value) && !std::isnan(value)) continue;
      const bool is_missing_death = is_missing(token) && token.data() == tokens.back().data();
      lines.throw_error(fmt::format("expected a number, found {}{}{}", quote_text(token),
                                    is_missing_death ? "; " : "",
                                    is_missing_death ? infinite_death_hint : ""));
    }
    if (width > 2 && !is_homology_dimension(bars.get_point(bars.size())[0])) {
      lines.throw_error("expected a dimension, found " + quote_text(tokens[width - 3]));
    }
  }
  return bars;
}

void write_pers(std::ostream& out, const Measure& diagram, std::optional<size_t> dimension) {
  const std::string prefix = dimension ? fmt::format("{} ", *dimension) : "";
  for (size_t i = 0; i < diagram.size(); ++i) {
    const double weight = diagram.weights[i];
    if (weight < 0 || weight > 0x1p32 || weight != std::trunc(weight)) {
      throw InputError(
          "a point has weight {}, which the .pers format cannot represent; export as CSV", weight);
    }
    const std::string line =
        fmt::format("{}{} {}\n", prefix, diagram.get_point(i)[0], diagram.get_point(i)[1]);
    for (auto repeat_count = static_cast<size_t>(weight); repeat_count > 0; --repeat_count)
      out << line;
  }
}

}  // namespace ballast
