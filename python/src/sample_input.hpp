#pragma once

#include <ballast/api/sample.hpp>
#include <ballast/formats/infinite_death.hpp>

#include "bindings.hpp"

namespace ballast::python {

struct InputOptions {
  size_t first_index = 0;  ///< the index of the first item in error messages
  /// Whether the diagrams are the output of a pipeline. If so, only their expanded multiplicities
  /// are restored. Otherwise they are made canonical, as those of a file are.
  bool is_transformed = false;
  InfiniteDeath infinite_death;
};

/// Copies `values[c]`, the values of `channels[c]` for all items, into a Sample without labels. The
/// engine validates the items when it uses them.
Sample make_sample(Channels channels, const std::vector<nb::object>& values,
                   const InputOptions& options);

}  // namespace ballast::python
