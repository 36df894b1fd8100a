#pragma once

#include <ballast/analysis/results.hpp>
#include <ballast/regions/region_description.hpp>

#include "bindings.hpp"

namespace ballast::python {

nb::dict to_python(const RegionDescription& region);
nb::list to_python(const std::vector<RegionDescription>& regions);
/// Returns a tuple (xml, omission, ancestors) for each of `gates`.
nb::list to_python(const std::vector<Gate>& gates);

}  // namespace ballast::python
