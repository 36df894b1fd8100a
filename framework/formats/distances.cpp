#include <ballast/core/error.hpp>
#include <ballast/formats/distances.hpp>
#include <ballast/formats/lines.hpp>

#include <algorithm>
#include <cmath>

namespace ballast {
namespace {

// The single-precision rounding error, relative to the maximum distance.
constexpr double distance_tolerance = 1e-5;

// Ignores infinity, and the floating-point limits that are used as sentinels for it.
double find_max_distance(const DoubleVector& values) {
  double max_distance = 0;
  for (const double value : values) {
    if (value < 1e38) max_distance = std::max(max_distance, value);
  }
  return max_distance;
}

// Calls `get_entry(row, column)` below the diagonal. Negative rounding errors are clamped to 0.
template <class GetEntry>
DistanceMatrix make_distance_matrix(size_t size, double max_distance, const GetEntry& get_entry) {
  DistanceMatrix matrix{size};
  for (size_t row = 1; row < size; ++row) {
    for (size_t column = 0; column < row; ++column) {
      const double distance = get_entry(row, column);
      if (std::isnan(distance) || distance < -distance_tolerance * std::min(max_distance, 100.0)) {
        throw InputError("the distance between points {} and {} is {}", column + 1, row + 1,
                         distance);
      }
      matrix.lower_triangle.push_back(std::max(distance, 0.0));
    }
  }
  return matrix;
}

// A triangle of `row_count` rows in row-major order.
struct PackedTriangle {
  const DoubleVector* values;
  size_t row_count;
  bool is_upper;

  [[nodiscard]] double get_entry(size_t larger_index, size_t smaller_index) const {
    return (
        *values)[is_upper ? smaller_index * (2 * row_count - smaller_index - 1) / 2 + larger_index
                          : larger_index * (larger_index + 1) / 2 + smaller_index];
  }

  // Compares with the minimum distance, because the maximum may be a sentinel for "no edge".
  [[nodiscard]] bool has_zero_diagonal() const {
    double max_diagonal = 0;
    double min_distance = infinity;
    for (size_t i = 0; i < row_count; ++i) {
      max_diagonal = std::max(max_diagonal, std::abs(get_entry(i, i)));
      for (size_t j = 0; j < i; ++j) {
        if (get_entry(i, j) > 0) min_distance = std::min(min_distance, get_entry(i, j));
      }
    }
    constexpr double double_tolerance = 1e-12;
    return max_diagonal == 0 ||
           (min_distance < infinity && max_diagonal < double_tolerance * min_distance);
  }

  [[nodiscard]] DistanceMatrix unpack(bool has_diagonal) const {
    const size_t shift = has_diagonal ? 0 : 1;
    return make_distance_matrix(
        row_count + shift, find_max_distance(*values),
        [&](size_t row, size_t column) { return get_entry(row - shift, column); });
  }
};

size_t count_triangle_rows(size_t value_count) {
  const auto row_count = static_cast<size_t>(std::sqrt(2 * value_count));
  if (row_count * (row_count + 1) / 2 == value_count) return row_count;
  throw InputError("expected n(n - 1)/2 pairwise distances for some n, found {} values",
                   value_count);
}

// Tests the triangles among at most 64 evenly spaced points.
bool satisfies_triangle_inequality(const DistanceMatrix& matrix) {
  const size_t step = ceil_div(matrix.size, 64);
  const auto get_entry = [&](size_t i, size_t j) {
    return matrix.lower_triangle[i * (i - 1) / 2 + j];
  };
  for (size_t i = 0; i < matrix.size; i += step) {
    for (size_t j = 0; j < i; j += step) {
      for (size_t k = 0; k < j; k += step) {
        const double a = get_entry(i, j);
        const double b = get_entry(i, k);
        const double c = get_entry(j, k);
        if (2 * std::max({a, b, c}) > 1.01 * (a + b + c)) return false;
      }
    }
  }
  return true;
}

// SciPy and R flatten the upper triangle, Ripser the lower. The lower is chosen only if it alone
// satisfies the triangle inequality, on enough points to rule out a coincidence.
DistanceMatrix unpack_flat_triangle(const DoubleVector& values) {
  constexpr size_t min_point_count = 5;
  const size_t row_count = count_triangle_rows(values.size());
  const PackedTriangle upper{&values, row_count, true};
  const PackedTriangle lower{&values, row_count, false};
  for (const PackedTriangle& triangle : {upper, lower}) {
    if (row_count > 2 && triangle.has_zero_diagonal() && find_max_distance(values) > 0)
      return triangle.unpack(true);
  }
  DistanceMatrix matrix = upper.unpack(false);
  if (matrix.size < min_point_count || satisfies_triangle_inequality(matrix)) return matrix;
  DistanceMatrix alternative = lower.unpack(false);
  return satisfies_triangle_inequality(alternative) ? alternative : matrix;
}

// Returns whether `first` and `second` differ only by floating-point error, or by one unit in their
// last printed digit.
bool is_rounding_difference(double first, double second, double max_distance) {
  constexpr double half_precision_tolerance = 1e-3;
  constexpr double max_digit_unit = 0.02;  // relative to `max_distance`
  const double difference = std::abs(first - second);
  if (first == second || difference <= distance_tolerance * max_distance ||
      difference <= half_precision_tolerance * std::min(first, second))
    return true;
  if (difference > max_digit_unit * max_distance) return false;
  const double unit = std::pow(10, std::round(std::log10(difference)));
  const auto is_integer = [](double value) { return std::abs(value - std::round(value)) < 1e-3; };
  return is_integer(first / unit) && is_integer(second / unit) && difference < 1.5 * unit;
}

DistanceMatrix unpack_square(size_t size, const DoubleVector& values) {
  const double max_distance = find_max_distance(values);
  const auto get_lower = [&](size_t i, size_t j) { return values[i * size + j]; };
  const auto get_upper = [&](size_t i, size_t j) { return values[j * size + i]; };
  const auto is_filled_with = [&](const auto& get_entry, double padding) {
    for (size_t i = 1; i < size; ++i) {
      for (size_t j = 0; j < i; ++j) {
        const double entry = get_entry(i, j);
        if (std::isnan(padding) ? !std::isnan(entry) : entry != padding) return false;
      }
    }
    return true;
  };
  for (size_t i = 0; i < size; ++i) {
    // The square root of a rounding error in a squared distance is much larger than that error.
    const double entry = get_lower(i, i);
    if (std::abs(entry) <= std::sqrt(distance_tolerance) * max_distance || std::isnan(entry))
      continue;
    throw InputError("point {} is at distance {} from itself; are these similarities?", i + 1,
                     entry);
  }
  for (const double padding : {not_a_number, 0.0, infinity}) {
    if (is_filled_with(get_lower, padding))
      return make_distance_matrix(size, max_distance, get_upper);
    if (is_filled_with(get_upper, padding))
      return make_distance_matrix(size, max_distance, get_lower);
  }
  return make_distance_matrix(size, max_distance, [&](size_t i, size_t j) {
    const double lower = get_lower(i, j);
    const double upper = get_upper(i, j);
    if (is_rounding_difference(lower, upper, max_distance)) return lower;
    throw InputError(
        "the matrix is not symmetric: row {} has {} in column {}, but row {} has {} in column {}",
        i + 1, lower, j + 1, j + 1, upper, i + 1);
  });
}

// Reads the numeric rows of a text file, skipping titles, the header, row names and padding at
// either end of a row.
class DistanceRowReader {
 public:
  explicit DistanceRowReader(const Source& source) : lines(source) {}

  // Appends the next row to `values` and returns its length, or 0 at the end of the file.
  size_t read_row() {
    while (lines.read_tokens(cells_)) {
      const bool starts_empty = cells_.front().empty();
      // A header above row names starts with an empty cell, and may be numeric.
      if (may_follow_header_ && !starts_empty) {
        values.clear();
        has_row_names_ = is_numeric_header = true;
      }
      may_follow_header_ = false;
      const bool is_first_row = values.empty() && !has_row_names_;
      if (values.empty() && std::ranges::any_of(cells_, is_text) &&
          std::ranges::none_of(cells_, [](auto cell) { return is_number(cell); })) {
        has_row_names_ |= starts_empty;
        continue;
      }
      may_follow_header_ = is_first_row && starts_empty;
      if (const size_t length = append_values()) return length;
      may_follow_header_ = false;
    }
    return 0;
  }

  LineReader lines;
  DoubleVector values;
  std::optional<std::string> invalid_cell;  // the first non-numeric cell
  bool has_padding = false;
  bool is_numeric_header = false;  // refers to the previous row; the caller resets it

 private:
  size_t append_values() {
    std::span row(cells_);
    const bool has_name = has_row_names_ || is_text(row.front());
    if (has_name && row.size() > 1) row = row.subspan(1);
    const size_t padded_length = row.size();
    if (has_name && cells_.size() == 1) row = {};
    while (!row.empty() && is_missing(row.front())) row = row.subspan(1);
    while (!row.empty() && is_missing(row.back())) row = row.first(row.size() - 1);
    has_padding |= row.size() < padded_length;
    const bool allows_decimal_comma = lines.get_line().contains(';');
    for (const std::string_view cell : row) {
      double& value = values.emplace_back();
      const bool is_valid = try_parse_double(cell, value) ||
                            (allows_decimal_comma && try_parse_double(cell, value, ','));
      if ((!is_valid || std::isnan(value)) && !invalid_cell) invalid_cell = cell;
    }
    return row.size();
  }

  Cells cells_;
  bool has_row_names_ = false;
  bool may_follow_header_ = false;
};

}  // namespace

DistanceMatrix parse_distance_matrix(const Image& array) {
  const std::vector<size_t>& shape = array.shape;
  if (shape.size() == 2 && shape[0] == shape[1]) return unpack_square(shape[0], array.values);
  if (shape.size() == 1 || (shape.size() == 2 && std::ranges::contains(shape, 1))) {
    return PackedTriangle{&array.values, count_triangle_rows(array.values.size()), true}.unpack(
        false);
  }
  throw InputError("expected a square distance matrix, found an array of {}", format_shape(shape));
}

std::optional<DistanceMatrix> read_triangular_distances(const Source& source) {
  DistanceRowReader reader(source);
  size_t first_length = reader.read_row();
  size_t length = reader.read_row();
  if (std::exchange(reader.is_numeric_header, false))
    first_length = std::exchange(length, reader.read_row());
  const bool is_lower = first_length == 1 && length == 2;
  const bool is_upper = length > 0 && length + 1 == first_length;
  const bool is_flat = length == 0 || (first_length == 1 && length == 1);
  if (first_length == 0 || reader.invalid_cell || !(is_lower || is_upper || is_flat))
    return std::nullopt;

  size_t row_count = 1;
  for (; length > 0; length = reader.read_row(), ++row_count) {
    if (reader.invalid_cell)
      reader.lines.throw_error("expected a distance, found " + quote_text(*reader.invalid_cell));
    const size_t expected_length = is_flat    ? 1
                                   : is_lower ? row_count + 1
                                              : first_length - row_count;
    if (length == expected_length) continue;
    reader.lines.throw_error(fmt::format("row {} of a triangle has {} numbers, expected {}: {}",
                                         row_count + 1, length, expected_length,
                                         quote_text(reader.lines.get_line())));
  }
  if (is_upper && row_count < first_length) {
    reader.lines.throw_error(
        fmt::format("the upper triangle ends after {} of its {} rows", row_count, first_length));
  }
  if (is_flat && reader.values.size() > 1) {
    if (reader.has_padding)
      reader.lines.throw_error_at_line(0, "a vector of distances has a missing value");
    return unpack_flat_triangle(reader.values);
  }
  PackedTriangle triangle{&reader.values, row_count, is_upper};
  // The default header of pandas is 0, 1, 2, ..., which looks like an extra row of the triangle.
  if (is_upper && reader.has_padding && !triangle.has_zero_diagonal() &&
      std::ranges::starts_with(reader.values, make_iota<double>(row_count))) {
    reader.values.erase(reader.values.begin(),
                        reader.values.begin() + checked_cast<long>(row_count));
    --triangle.row_count;
  }
  return triangle.unpack(triangle.has_zero_diagonal());
}

}  // namespace ballast
