#pragma once

#include <ballast/measure/measure.hpp>
#include <ballast/regions/rule_formatter.hpp>
#include <ballast/report/sections/sections.hpp>

namespace ballast {

/// The indices of the items that have one label.
struct ItemClass {
  std::string name;
  std::vector<size_t> items;
};

/// Groups the items by label, in class order. Returns a single group if the items are unlabelled or
/// the labels are regression targets.
std::vector<ItemClass> group_items_by_class(const CaseResults& results);

/// Plots `measure` on the axes `x_axis` and `y_axis` of `channel`, or as a histogram if it is
/// one-dimensional.
plot::Panel make_measure_panel(const Measure& measure, const Channel& channel, size_t x_axis,
                               size_t y_axis, const plot::Style& style);

/// Adds the stored diagrams of each class to `page`, followed by the barcodes.
void show_diagrams(ReportPage& page, const CaseResults& results);
/// Adds the barcode of the first item of each class to `page`.
void show_barcodes(ReportPage& page, const CaseResults& results);

struct DrawnRegion {
  Region region;
  plot::Style style;
};

/// Draws `regions`, numbered from 1, over the points of each class in the `sample` group of `task`.
/// A region with more than two axes, such as a gate, is projected onto its two most selective axes.
/// `formatters` has one entry per channel.
void show_regions(ReportPage& page, const hdf5::Group& task,
                  const std::vector<RuleFormatter>& formatters,
                  const std::vector<DrawnRegion>& regions);

/// Returns the outline of a region of a two-dimensional channel, tagged with `region_number`.
plot::Mark make_planar_outline(const DrawnRegion& drawn, size_t region_number);

}  // namespace ballast
