#pragma once

#include <ballast/formats/fcs.hpp>
#include <ballast/formats/fcs_keywords.hpp>

namespace ballast {

/// Converts the stored values to `options.scaling`, and sets `fcs_data.scaling`. Time parameters
/// are not scaled.
void scale_events(FcsData& fcs_data, const std::vector<bool>& is_time, const FcsKeywords& keywords,
                  const FcsOptions& options);

}  // namespace ballast
