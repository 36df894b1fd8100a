#pragma once

#include <ballast/formats/columns.hpp>
#include <ballast/formats/infinite_death.hpp>
#include <ballast/formats/source.hpp>

#include <map>
#include <ostream>

// Persistence diagrams in the formats of other tools.
namespace ballast {

/// The channel name of a diagram whose file does not specify a homology dimension.
inline constexpr const char* default_diagram_name = "diagram";

/// Returns whether `value` is an integer from 0 to 99.
bool is_homology_dimension(double value);

/// Parses the homology dimension from the `name` of an imported diagram: 3 for `H3` or `h3`.
std::optional<size_t> parse_homology_dimension(std::string_view name);

/// Returns whether `columns` includes `birth` and `death`.
bool has_diagram_columns(const StringVector& columns);

/// Selects the columns of a table of bars, in the order [dimension,] birth, death. They are
/// identified by name or, without a header, by the column count. A column `weight`, `multiplicity`
/// or `count` is the weight.
ColumnSelection select_bar_columns(const StringVector& columns,
                                   const std::vector<bool>& is_candidate,
                                   ColumnOptions column_options);

/// Moves the dimension column of `bars`, which has three unnamed columns, to the front. GUDHI
/// writes it first and giotto-tda last.
void move_dimension_first(Measure& bars);

/// Splits `bars`, points ([dimension,] birth, death), into canonical diagrams by channel name:
/// `H0`, `H1`, ... Sorts each pair, replaces sentinels by infinite deaths and, if `is_squared`,
/// converts squared radii to radii.
std::map<std::string, Measure> split_diagrams(
    Measure bars, bool is_squared,
    const InfiniteDeath& infinite_death = InfiniteDeath::make_literal());

/// Reads GUDHI's text format, whose lines are `[[field] dimension] birth death`.
Measure read_pers(const Source& source);

/// Writes `diagram` in GUDHI's text format. Each line is repeated according to the weight of its
/// point, which must be an integer.
void write_pers(std::ostream& out, const Measure& diagram, std::optional<size_t> dimension);

}  // namespace ballast
