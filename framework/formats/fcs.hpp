#pragma once

#include <ballast/core/data_tree.hpp>
#include <ballast/formats/source.hpp>
#include <ballast/measure/measure.hpp>

namespace ballast {

/// The scaling of a cytometer's values. Each of the first three includes the preceding ones.
enum class FcsScaling {
  stored,       ///< masked to their range, $PnR
  linear,       ///< logarithmic amplification ($PnE) and gain ($PnG) undone
  compensated,  ///< multiplied by the inverse of the file's spillover matrix
  transformed,  ///< result only: flowCore has applied a user-defined transformation
  automatic,    ///< option only: compensated if the file has an unapplied spillover matrix
};

std::string_view to_string(FcsScaling scaling);
/// Returns the scaling with this `name`, if any.
std::optional<FcsScaling> find_fcs_scaling(std::string_view name);

struct FcsOptions {
  FcsScaling scaling = FcsScaling::automatic;
  /// 1-based; 0 requires a single set of events in the file
  size_t data_set = 0;
  bool uses_format_1_rules = false;  ///< see `DataContext`
};

struct FcsData {
  StringVector detectors;  ///< $PnN, not decoded
  /// $PnS, else $PnN, not decoded. A duplicate name is suffixed with the detector's name.
  StringVector markers;
  /// By parameter: whether its name or $PnTYPE identifies a non-measurement, such as a time or an
  /// event counter.
  std::vector<bool> is_auxiliary;
  bool is_mass_cytometry = false;
  FcsScaling scaling = FcsScaling::stored;
  Measure events;
  /// By parameter: `compensated` if the spillover matrix was applied to it, `stored` if its $PnE or
  /// $PnG was ignored on request, else `linear`.
  std::vector<FcsScaling> parameter_scalings;
};

/// Reads one data set of a list-mode file of FCS 2.0 to 3.2.
FcsData read_fcs(const Source& source, const FcsOptions& options);

}  // namespace ballast
