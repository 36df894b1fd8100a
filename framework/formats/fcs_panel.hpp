#pragma once

#include <ballast/formats/columns.hpp>
#include <ballast/formats/fcs.hpp>

// Cytometer channel names: detects the auxiliary (non-measurement) channels, and matches names
// across files.
namespace ballast {

/// Returns whether instruments or gating programs use `name` for a time, a counter, a sorter's
/// flags or a mass cytometer's pulse shape.
bool is_auxiliary_channel(std::string_view name, bool is_mass_cytometry);

/// Returns whether `name` is an isotope channel, such as `Nd142Di`, `(Nd142)Dd` or `CD19(Nd142)Di`.
bool is_isotope_channel(std::string_view name);

/// The channels of an FCS file that are selected as axes.
struct Panel {
  StringVector detectors;                     ///< by axis
  std::vector<bool> is_selected_by_detector;  ///< by axis
  StringVector dropped_markers;               ///< auxiliary channels that no option mentions
  bool is_mass_cytometry = false;
  std::vector<FcsScaling> scalings;  ///< by axis; see `FcsData::parameter_scalings`
};

/// Applies `column_options`, whose names are markers or detectors, and decodes the names from
/// `encoding`. Drops `auxiliary_markers` as well as the channels in `fcs_data.is_auxiliary`.
std::pair<ColumnSelection, Panel> select_channels(FcsData& fcs_data, ColumnOptions column_options,
                                                  const StringVector& auxiliary_markers,
                                                  const std::string& encoding);

/// Returns `markers`, the axes of `panel`, with each name replaced by its spelling in `expected`,
/// the axes of `reference_name`. Throws an InputError if a detector in the option `columns` clearly
/// measures a different marker.
StringVector match_marker_names(StringVector markers, const Panel& panel,
                                const StringVector& expected, std::string_view reference_name);

}  // namespace ballast
