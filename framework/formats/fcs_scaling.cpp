#include <ballast/formats/cells.hpp>
#include <ballast/formats/columns.hpp>
#include <ballast/formats/fcs_scaling.hpp>

#include <Eigen/LU>

#include <algorithm>

namespace ballast {
namespace {

DoubleVector parse_numbers(std::span<const std::string_view> cells, std::string_view keyword) {
  DoubleVector numbers(cells.size());
  for (size_t i = 0; i < cells.size(); ++i) {
    if (try_parse_double(cells[i], numbers[i]) && std::isfinite(numbers[i])) continue;
    throw InputError("keyword {}: expected a number, found {}", keyword, quote_text(cells[i]));
  }
  return numbers;
}

struct LinearisationSteps {
  bool inverts_logarithm;
  bool removes_gain;
};

void linearise_parameter(Measure& events, size_t parameter, const FcsKeywords& keywords,
                         LinearisationSteps steps) {
  const std::string amplification_key = make_parameter_key(parameter, "E");
  const std::string amplification = keywords.get_string(amplification_key);
  Cells cells;
  split_tokens(amplification, cells);
  DoubleVector numbers = parse_numbers(cells, amplification_key);
  numbers.resize(2);
  const double decades = numbers[0];
  const double min_value = numbers[1] == 0 ? 1 : numbers[1];  // as FCS 3.1 reads the common "4,0"
  const bool is_logarithmic = decades > 0 && steps.inverts_logarithm;
  if (!is_logarithmic && !steps.removes_gain) return;
  const std::string divisor_key = make_parameter_key(parameter, is_logarithmic ? "R" : "G");
  const double divisor =
      is_logarithmic ? keywords.get_number(divisor_key) : keywords.get_number(divisor_key, 1);
  if (!is_logarithmic && (divisor == 0 || divisor == 1)) return;  // instruments write 0 for no gain
  if (divisor <= 0)
    throw InputError("keyword {} must be positive; try `scaling: stored`", divisor_key);
  for (size_t i = 0; i < events.size(); ++i) {
    double& value = events.get_point(i)[parameter];
    value = is_logarithmic ? min_value * std::pow(10, decades * value / divisor) : value / divisor;
  }
}

// Returns whether $PnE or $PnG may change the values of `parameter`. They need not be valid.
bool has_amplification(size_t parameter, const FcsKeywords& keywords) {
  const std::string amplification = keywords.get_string(make_parameter_key(parameter, "E"));
  const double decades = parse_double(amplification.substr(0, amplification.find(','))).value_or(0);
  const double gain =
      parse_double(keywords.get_string(make_parameter_key(parameter, "G"))).value_or(1);
  return decades > 0 || (gain != 0 && gain != 1);
}

// R's flowCore keeps the keywords of the scalings that it has already inverted. `applied` marks
// linear values, whose gain it removes only on request; `custom` marks an arbitrary transformation.
LinearisationSteps select_linearisation_steps(size_t parameter, const FcsKeywords& keywords,
                                              const FcsOptions& options) {
  const std::string transformation = keywords.get_string("transformation");
  const bool is_linear = transformation == "applied";
  if (options.uses_format_1_rules) return {!is_linear, !is_linear};
  if (transformation == "custom") return {false, false};
  const bool has_gain = !is_linear || keywords.get_string("flowCore_fcsPnGtransform").empty();
  return {!is_linear && keywords.get_data_type(parameter) == "i", has_gain};
}

// The keyword's value lists n, then n detectors, then the row-major matrix S: measured = true x S.
std::optional<std::string_view> find_spillover_keyword(const FcsKeywords& keywords) {
  for (const char* name : {"$SPILLOVER", "SPILL", "$SPILL", "SPILLOVER"}) {
    if (const std::string text = keywords.get_string(name); !text.empty() && text != "0")
      return name;
  }
  return std::nullopt;
}

// FlowJo exports compensated values under these name patterns.
bool is_compensated_name(const std::string& detector) {
  const std::string name = to_lower(detector);
  return name.starts_with("comp-") || name.starts_with("fjcomp-") ||
         (name.starts_with('<') && name.ends_with('>'));
}

void multiply_by_inverse(Measure& events, const std::vector<size_t>& columns,
                         const DoubleVector& entries, std::string_view keyword) {
  const auto matrix_size = checked_cast<Eigen::Index>(columns.size());
  // Eigen is column-major, so this maps the transpose, which applies to events as column vectors.
  const Eigen::FullPivLU<Eigen::MatrixXd> spillover(
      Eigen::MatrixXd::Map(entries.data(), matrix_size, matrix_size));
  if (!spillover.isInvertible()) throw InputError("the spillover matrix ({}) is singular", keyword);
  const Eigen::MatrixXd inverse = spillover.inverse();
  Eigen::VectorXd measured(matrix_size);
  for (size_t i = 0; i < events.size(); ++i) {
    const std::span<double> event = events.get_point(i);
    for (Eigen::Index j = 0; j < matrix_size; ++j) measured[j] = event[columns[j]];
    for (Eigen::Index j = 0; j < matrix_size; ++j) event[columns[j]] = inverse.row(j).dot(measured);
  }
}

// Returns whether the row or column `index` of `matrix` has a non-zero off-diagonal entry.
bool has_spillover(const DoubleVector& matrix, size_t detector_count, size_t index) {
  for (size_t other = 0; other < detector_count; ++other) {
    if (other != index && (matrix[index * detector_count + other] != 0 ||
                           matrix[other * detector_count + index] != 0))
      return true;
  }
  return false;
}

void apply_compensation(FcsData& fcs_data, const FcsKeywords& keywords, std::string_view keyword,
                        bool skips_compensated) {
  const std::string text = keywords.get_string(keyword);
  Cells cells;
  split_cells(',', text, cells);
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  const auto detector_count = static_cast<size_t>(std::sqrt(cells.size()));
  if (detector_count == 0 || cells[0] != std::to_string(detector_count) ||
      cells.size() != 1 + detector_count + detector_count * detector_count) {
    throw InputError(
        "the spillover matrix ({}) is incomplete: expected n, n detectors and n x n numbers; "
        "`scaling: linear` reads the file without compensation",
        keyword);
  }
  const bool has_compensated_names = std::ranges::any_of(fcs_data.detectors, is_compensated_name);
  const DoubleVector matrix = parse_numbers(std::span(cells).subspan(1 + detector_count), keyword);
  std::vector<size_t> indices;
  std::vector<size_t> columns;
  for (size_t index = 0; index < detector_count; ++index) {
    const std::string_view name = cells[1 + index];
    auto column = find_column(fcs_data.detectors, name);
    if (!column) column = find_column(fcs_data.markers, name);
    const bool is_raw = column && !is_compensated_name(fcs_data.detectors[*column]);
    if (!is_raw && has_compensated_names && skips_compensated) return;
    if (!column && !has_spillover(matrix, detector_count, index)) continue;
    if (!column) {
      throw InputError("the spillover matrix ({}) names the detector {}, but the file has {}; {}",
                       keyword, quote_text(name), join(fcs_data.detectors),
                       has_compensated_names
                           ? "those are already compensated, so use `scaling: auto`"
                           : "`scaling: linear` reads the file without compensation");
    }
    indices.push_back(index);
    columns.push_back(*column);
    fcs_data.parameter_scalings[*column] = FcsScaling::compensated;
  }
  DoubleVector entries;
  for (const size_t row : indices) {
    for (const size_t column : indices) entries.push_back(matrix[row * detector_count + column]);
  }
  if (!columns.empty()) multiply_by_inverse(fcs_data.events, columns, entries, keyword);
}

}  // namespace

void scale_events(FcsData& fcs_data, const std::vector<bool>& is_time, const FcsKeywords& keywords,
                  const FcsOptions& options) {
  fcs_data.scaling = options.scaling;
  for (size_t parameter = 0; parameter < fcs_data.events.dimension; ++parameter) {
    const bool is_stored =
        options.scaling == FcsScaling::stored && has_amplification(parameter, keywords);
    fcs_data.parameter_scalings.push_back(is_stored ? FcsScaling::stored : FcsScaling::linear);
  }
  if (options.scaling == FcsScaling::stored) return;
  for (size_t parameter = 0; parameter < fcs_data.events.dimension; ++parameter) {
    if (is_time[parameter]) continue;
    linearise_parameter(fcs_data.events, parameter, keywords,
                        select_linearisation_steps(parameter, keywords, options));
  }
  const auto keyword = find_spillover_keyword(keywords);
  const bool is_automatic = options.scaling == FcsScaling::automatic;
  if (is_automatic && keywords.get_string("transformation") == "custom") {
    fcs_data.scaling = FcsScaling::transformed;
  } else if (is_automatic) {
    const bool has_compensation =
        keyword || std::ranges::any_of(fcs_data.detectors, is_compensated_name);
    fcs_data.scaling = has_compensation ? FcsScaling::compensated : FcsScaling::linear;
  } else if (options.scaling == FcsScaling::compensated && !keyword) {
    throw InputError(
        "the file has no spillover matrix ($SPILLOVER or SPILL), which compensation requires");
  }
  if (keyword && fcs_data.scaling == FcsScaling::compensated)
    apply_compensation(fcs_data, keywords, *keyword, is_automatic);
}

}  // namespace ballast
