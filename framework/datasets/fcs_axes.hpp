#pragma once

#include <ballast/formats/fcs.hpp>

namespace ballast {

/// The parameter of the FCS files from which an axis of a dataset is read.
struct FcsAxis {
  std::string channel;
  std::string axis;
  std::string detector;  ///< $PnN
  FcsScaling scaling;    ///< as in `FcsData::parameter_scalings`
};

/// Adds `axes`, if there are any, to a `Dataset::input_schema`.
void write_fcs_axes(DataTree& input_schema, std::span<const FcsAxis> axes);
std::vector<FcsAxis> read_fcs_axes(const DataTree& input_schema);

}  // namespace ballast
