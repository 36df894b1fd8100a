#pragma once

#include <ballast/api/sample.hpp>

#include "bindings.hpp"

#include <span>

namespace ballast::python {

/// The classes of ballast._items, and the attributes that `make_items` sets on their instances.
struct ItemAnnotations {
  nb::handle array_type;
  nb::handle graph_type;
  nb::handle history;         ///< None unless the sample is the output of a transformer
  nb::handle content_hashes;  ///< None, or a sequence with a value for each item
  nb::handle origin;
};

/// Returns the measure of `channel` in each entry of `sample`.
std::vector<const Measure*> list_measures(const Sample& sample, const Channel& channel);

/// Returns the "points", "offsets" and "weights" of `measures`, which belong to `channel`.
nb::dict make_ragged_array(std::span<const Measure* const> measures, const Channel& channel);

/// Returns the entries of `sample`, which has `channels`, as the items that transformers return.
nb::list make_items(const Sample& sample, const Channels& channels,
                    const ItemAnnotations& annotations);

}  // namespace ballast::python
