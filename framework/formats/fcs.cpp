#include <ballast/core/error.hpp>
#include <ballast/core/string_utils.hpp>
#include <ballast/formats/binary.hpp>
#include <ballast/formats/cells.hpp>
#include <ballast/formats/fcs.hpp>
#include <ballast/formats/fcs_data_sets.hpp>
#include <ballast/formats/fcs_panel.hpp>
#include <ballast/formats/fcs_scaling.hpp>
#include <ballast/measure/fcs_units.hpp>

#include <algorithm>

namespace ballast {
namespace {

// The storage format of one parameter.
struct ParameterLayout {
  size_t byte_count;
  std::uint64_t mask;  // 0 for floating point
};

std::vector<ParameterLayout> parse_layout(const FcsKeywords& keywords) {
  constexpr size_t max_parameter_count = 4096;
  const size_t parameter_count = keywords.get_count("$PAR");
  if (parameter_count == 0 || parameter_count > max_parameter_count) {
    throw InputError("$PAR is {}; expected 1 to {} parameters", parameter_count,
                     max_parameter_count);
  }
  const std::string mode = to_lower(keywords.get_string("$MODE"));
  std::vector<ParameterLayout> layout;
  for (size_t parameter = 0; parameter < parameter_count; ++parameter) {
    const std::string type = keywords.get_data_type(parameter);
    if ((mode != "l" && !mode.empty()) || (type != "i" && type != "f" && type != "d")) {
      throw InputError(
          "unsupported $MODE {} and $DATATYPE {}; export the file as list mode (L) of type I, F or "
          "D",
          quote_text(keywords.get_string("$MODE")), quote_text(keywords.get_string("$DATATYPE")));
    }
    const std::string bits_key = make_parameter_key(parameter, "B");
    const size_t bit_count = keywords.get_count(bits_key);
    const bool is_valid_width = type == "i"
                                    ? bit_count % 8 == 0 && bit_count >= 8 && bit_count <= 64
                                    : bit_count == (type == "f" ? 32 : 64);
    if (!is_valid_width)
      throw InputError("{}: a width of {} bits is invalid for the $DATATYPE", bits_key, bit_count);
    // Bits above the range hold the instrument's flags.
    const double range = type == "i" ? keywords.get_number(make_parameter_key(parameter, "R")) : 0;
    const std::uint64_t mask = range > 1 && range < 0x1p63
                                   ? std::bit_ceil(static_cast<std::uint64_t>(std::ceil(range))) - 1
                                   : ~std::uint64_t{0};
    layout.push_back({bit_count / 8, type == "i" ? mask : 0});
  }
  return layout;
}

std::endian parse_byte_order(const FcsKeywords& keywords) {
  std::string byte_order = keywords.get_string("$BYTEORD");
  std::erase_if(byte_order, [](char c) { return c == ',' || c == ' '; });
  if (!byte_order.empty() && std::ranges::is_sorted(byte_order)) return std::endian::little;
  if (!byte_order.empty() && std::ranges::is_sorted(byte_order, std::greater()))
    return std::endian::big;
  throw InputError("$BYTEORD: expected 1,2,3,4 or 4,3,2,1, found {}",
                   quote_text(keywords.get_string("$BYTEORD")));
}

Measure read_events(FcsFile& file, const FcsDataSet& data_set) {
  const std::vector<ParameterLayout> layout = parse_layout(data_set.keywords);
  const std::endian byte_order = parse_byte_order(data_set.keywords);
  size_t event_bytes = 0;
  for (const ParameterLayout& parameter : layout) event_bytes += parameter.byte_count;
  const std::string_view data = file.read_data(data_set, event_bytes);
  DoubleVector values;
  values.reserve(data.size() / event_bytes * layout.size());
  for (size_t offset = 0; offset < data.size();) {
    for (const auto& [byte_count, mask] : layout) {
      const std::uint64_t bits = decode_unsigned(&data[offset], byte_count, byte_order);
      values.push_back(mask == 0 ? decode_float(bits, byte_count)
                                 : static_cast<double>(bits & mask));
      offset += byte_count;
    }
  }
  return counting_measure(layout.size(), std::move(values));
}

// Beckman Coulter's LMD files repeat their events in another version of the standard.
bool has_different_events(FcsFile& file, const FcsDataSet& first, const FcsDataSet& later) {
  const size_t event_count = later.keywords.get_count("$TOT", 1);
  if (event_count == 0) return false;
  if (event_count != first.keywords.get_count("$TOT", 1)) return true;
  return later.version == first.version && read_events(file, later) != read_events(file, first);
}

FcsDataSet select_data_set(FcsFile& file, const FcsOptions& options) {
  FcsDataSet first = file.read_data_set();
  if (options.data_set == 1 || options.uses_format_1_rules) return first;
  size_t data_set_count = 1;
  bool is_ambiguous = false;
  for (auto next = file.read_next_data_set(first); next; next = file.read_next_data_set(*next)) {
    if (++data_set_count == options.data_set) return *next;
    is_ambiguous = is_ambiguous || has_different_events(file, first, *next);
  }
  if (options.data_set > 0)
    throw InputError("`data_set` is {}, but the file has {} data sets", options.data_set,
                     data_set_count);
  if (!is_ambiguous) return first;
  throw InputError(
      "the file has {0} data sets with different events; select one with the dataset option "
      "`data_set`, from 1 to {0}",
      data_set_count);
}

// Fills `detectors` and `markers`. Returns whether each parameter is the FCS time parameter.
std::vector<bool> assign_parameter_names(FcsData& fcs_data, const FcsKeywords& keywords) {
  StringVector names;
  std::vector<bool> is_time;
  for (size_t parameter = 0; parameter < fcs_data.events.dimension; ++parameter) {
    std::string detector = keywords.get_string(make_parameter_key(parameter, "N"));
    if (detector.empty() || std::ranges::contains(fcs_data.detectors, detector)) {
      detector += fmt::format("#{}", parameter + 1);
    }
    const std::string marker = keywords.get_string(make_parameter_key(parameter, "S"));
    const std::string& name = names.emplace_back(marker.empty() ? detector : marker);
    is_time.push_back(to_lower(detector) == "time" || to_lower(name) == "time" ||
                      detector == "HDR-T");
    fcs_data.detectors.push_back(detector);
  }
  for (size_t i = 0; i < names.size(); ++i) {
    const bool is_duplicate = std::ranges::count(names, names[i]) > 1;
    fcs_data.markers.push_back(
        is_duplicate ? fmt::format("{} ({})", names[i], fcs_data.detectors[i]) : names[i]);
  }
  return is_time;
}

void mark_auxiliary_channels(FcsData& fcs_data, const FcsKeywords& keywords) {
  const std::string cytometer = to_lower(keywords.get_string("$CYT"));
  fcs_data.is_mass_cytometry = cytometer.contains("cytof") || cytometer.contains("helios") ||
                               std::ranges::any_of(fcs_data.detectors, is_isotope_channel);
  for (size_t i = 0; i < fcs_data.detectors.size(); ++i) {
    const std::string type = to_lower(keywords.get_string(make_parameter_key(i, "TYPE")));
    if (type == "time" || type == "index" || type == "classification" ||
        is_auxiliary_channel(fcs_data.detectors[i], fcs_data.is_mass_cytometry) ||
        is_auxiliary_channel(fcs_data.markers[i], fcs_data.is_mass_cytometry))
      fcs_data.is_auxiliary[i] = true;
  }
}

}  // namespace

std::string_view to_string(FcsScaling scaling) {
  return fcs_scaling_names.at(static_cast<size_t>(scaling));
}

std::optional<FcsScaling> find_fcs_scaling(std::string_view name) {
  const auto* const found = std::ranges::find(fcs_scaling_names, name);
  if (found == fcs_scaling_names.end()) return std::nullopt;
  return static_cast<FcsScaling>(found - fcs_scaling_names.begin());
}

FcsData read_fcs(const Source& source, const FcsOptions& options) {
  return run_with_source_context(source, [&] {
    FcsFile file(source);
    const FcsDataSet data_set = select_data_set(file, options);
    FcsData fcs_data{.events = read_events(file, data_set)};
    file.skip_to_end();
    const std::vector<bool> is_time = assign_parameter_names(fcs_data, data_set.keywords);
    fcs_data.is_auxiliary = is_time;
    if (!options.uses_format_1_rules) mark_auxiliary_channels(fcs_data, data_set.keywords);
    scale_events(fcs_data, is_time, data_set.keywords, options);
    return fcs_data;
  });
}

}  // namespace ballast
