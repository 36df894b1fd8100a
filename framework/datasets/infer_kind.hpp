#pragma once

#include <ballast/datasets/datasets.hpp>

namespace ballast {

/// Infers the channel kind for a `table`, `files` or `hdf5` config from a sample of its items.
/// Returns nullopt if the channels differ in kind. Throws an InputError if the items are unreadable
/// or of an unsupported kind.
std::optional<Kind> infer_kind(ConfigNode config);

/// Returns whether a sample of the items of a `files` config has an image that is not grey.
bool has_colour_images(ConfigNode config);

}  // namespace ballast
