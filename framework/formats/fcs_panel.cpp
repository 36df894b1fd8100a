#include <ballast/formats/cells.hpp>
#include <ballast/formats/encoding.hpp>
#include <ballast/formats/fcs_panel.hpp>

#include <algorithm>
#include <cctype>
#include <charconv>

namespace ballast {
namespace {

// Converts `name` to lower case and removes punctuation, so that `HLA-DR` equals `hla_dr`.
std::string normalise_channel_name(std::string_view name) {
  std::string text = to_lower(name);
  std::erase_if(text, [](char c) { return std::string_view(" -_.#()").contains(c); });
  return text;
}

// Finds a marker by name or position, or else by a unique match of the normalised name.
std::optional<size_t> find_marker(const StringVector& markers, const std::string& name) {
  if (const auto column = find_column(markers, name)) return column;
  const std::string key = normalise_channel_name(name);
  if (std::ranges::count(markers, key, normalise_channel_name) != 1) return std::nullopt;
  return std::ranges::find(markers, key, normalise_channel_name) - markers.begin();
}

// Returns the CD number of `marker`: 4 for `CD4` or `145Nd_CD4`, and 0 if there is none.
unsigned find_cd_number(const std::string& marker) {
  const std::string text = to_lower(marker);
  size_t start = text.find("cd");
  while (start != std::string::npos && start > 0 && std::isalnum(text[start - 1] & 0x7f) != 0)
    start = text.find("cd", start + 1);
  unsigned number = 0;
  if (start != std::string::npos)
    std::from_chars(&text[start + 2], text.data() + text.size(), number);
  return number;
}

// An ASCII name is not converted, because `encoding` may be that of the file list, such as UTF-16.
std::string decode_name(const std::string& name, const std::string& encoding) {
  const bool is_ascii = std::ranges::all_of(name, [](unsigned char c) { return c < 0x80; });
  return is_ascii ? name : decode_text(name, encoding);
}

}  // namespace

bool is_auxiliary_channel(std::string_view name, bool is_mass_cytometry) {
  static const StringVector common_names{
      "time",        "timemsw",    "timelsw",     "tmsw",       "tlsw",         "timestamp",
      "event",       "eventcount", "eventid",     "eventindex", "eventno",      "eventnum",
      "eventnumber", "cellid",     "cellindex",   "cellnumber", "index",        "fileid",
      "filenum",     "filenumber", "sampleid",    "sampleno",   "samplenumber", "dropphase",
      "trayx",       "trayy",      "eventlength", "celllength"};
  static const StringVector mass_cytometry_names{"center",           "offset",         "width",
                                                 "residual",         "amplitude",      "beaddist",
                                                 "bcseparationdist", "mahalanobisdist"};
  std::string key = normalise_channel_name(name);
  if (name.starts_with("HDR-") || key.contains("bits")) return true;  // MACSQuant; sorters
  while (!key.empty() && key.back() >= '0' && key.back() <= '9') key.pop_back();
  return std::ranges::contains(common_names, key) ||
         (is_mass_cytometry && std::ranges::contains(mass_cytometry_names, key));
}

bool is_isotope_channel(std::string_view name) {
  if (!name.ends_with("Di") && !name.ends_with("Dd")) return false;
  name.remove_suffix(2);
  if (name.ends_with(')')) name.remove_suffix(1);
  const size_t symbol_end = name.find_last_not_of("0123456789");
  return symbol_end != std::string_view::npos && name.size() - symbol_end > 2;
}

std::pair<ColumnSelection, Panel> select_channels(FcsData& fcs_data, ColumnOptions column_options,
                                                  const StringVector& auxiliary_markers,
                                                  const std::string& encoding) {
  for (StringVector* names : {&fcs_data.markers, &fcs_data.detectors}) {
    if (is_default_encoding(encoding)) break;
    for (std::string& name : *names) name = decode_name(name, encoding);
  }
  Panel panel{.is_mass_cytometry = fcs_data.is_mass_cytometry};
  for (StringVector* names : {&column_options.coordinates, &column_options.ignore}) {
    for (std::string& name : *names) {
      const auto detector = find_column(fcs_data.detectors, name);
      auto column = find_column(fcs_data.markers, name);
      if (!column) column = detector ? detector : find_marker(fcs_data.markers, name);
      if (column) name = fcs_data.markers[*column];
      if (names == &column_options.coordinates)
        panel.is_selected_by_detector.push_back(column && column == detector);
    }
  }
  for (const std::string& name : auxiliary_markers) {
    if (const auto column = find_marker(fcs_data.markers, name))
      fcs_data.is_auxiliary[*column] = true;
  }
  std::vector<bool> is_candidate = fcs_data.is_auxiliary;
  is_candidate.flip();
  ColumnSelection selection = select_columns(fcs_data.markers, is_candidate, column_options);
  for (const size_t column : selection.coordinates) {
    run_with_error_context([&] { return fmt::format("the name of parameter {}", column + 1); },
                           [&] { decode_text(fcs_data.markers[column]); });
    panel.detectors.push_back(fcs_data.detectors[column]);
    panel.scalings.push_back(fcs_data.parameter_scalings[column]);
  }
  panel.is_selected_by_detector.resize(panel.detectors.size());
  for (size_t column = 0; column < is_candidate.size() && column_options.coordinates.empty();
       ++column) {
    if (!is_candidate[column] &&
        !std::ranges::contains(column_options.ignore, fcs_data.markers[column]))
      panel.dropped_markers.push_back(fcs_data.markers[column]);
  }
  return {std::move(selection), std::move(panel)};
}

StringVector match_marker_names(StringVector markers, const Panel& panel,
                                const StringVector& expected, std::string_view reference_name) {
  for (size_t axis = 0; axis < panel.detectors.size() && axis < markers.size(); ++axis) {
    auto match = find_marker(expected, markers[axis]);
    if (panel.is_selected_by_detector[axis] && axis < expected.size()) {
      const unsigned actual_number = find_cd_number(markers[axis]);
      const unsigned expected_number = find_cd_number(expected[axis]);
      if (match.value_or(axis) != axis ||
          (actual_number != expected_number && actual_number > 0 && expected_number > 0)) {
        throw InputError("detector {} measures {}, but {} in {}", panel.detectors[axis],
                         markers[axis], expected[axis], reference_name);
      }
      match = axis;
    }
    if (match) markers[axis] = expected[*match];
  }
  return markers;
}

}  // namespace ballast
