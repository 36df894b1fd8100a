#pragma once

// Internal to this directory.

#include <ballast/core/data_tree.hpp>
#include <ballast/formats/hdf5/handle.hpp>

#include <functional>

namespace ballast::hdf5 {

/// Reads all values of a dataset or an attribute as `memory_type`, or throws.
using ReadValues = std::function<void(hid_t memory_type, void* values)>;

std::vector<size_t> get_shape(hid_t space, const StatusChecker& check);

bool is_numeric_or_string(hid_t type);

/// Reads enums as integers. Unsigned integers are read as strings if one exceeds the range of
/// int64.
Array read_values(hid_t type, hid_t space, const ReadValues& read, const StatusChecker& check);

/// Replaces the integers of an enum by their names. h5py's booleans stay 0 and 1.
void apply_enum_names(hid_t type, Array& array, const StatusChecker& check);

}  // namespace ballast::hdf5
