#include "regions.hpp"

#include "trees.hpp"

namespace ballast::python {

nb::dict to_python(const RegionDescription& region) {
  nb::dict bounds;
  nb::dict bound_units;
  for (const RegionDescription::AxisBounds& interval : region.bounds) {
    bounds[decode_string(interval.axis)] = nb::make_tuple(interval.low, interval.high);
    bound_units[decode_string(interval.axis)] = interval.unit;
  }
  nb::dict result;
  result["channel"] = region.channel;
  result["axes"] = region.axes;
  result["shape"] = region.shape;
  result["weighting"] = region.weighting;
  result["text"] = region.text;
  result["bounds"] = bounds;
  result["bound_units"] = bound_units;
  result["centre"] = region.centre;
  result["radius"] = region.radius;
  result["unit"] = region.unit;
  result["parameters"] = region.parameters;
  return result;
}

nb::list to_python(const std::vector<RegionDescription>& regions) {
  nb::list list;
  for (const RegionDescription& region : regions) list.append(to_python(region));
  return list;
}

nb::list to_python(const std::vector<Gate>& gates) {
  nb::list tuples;
  for (const Gate& gate : gates)
    tuples.append(nb::make_tuple(gate.xml, gate.omission, gate.ancestors));
  return tuples;
}

}  // namespace ballast::python
