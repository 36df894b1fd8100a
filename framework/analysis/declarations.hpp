#pragma once

#include <ballast/config/option.hpp>

namespace ballast {

inline constexpr size_t default_permutation_count = 999;

/// Returns the options of the analysis `name`: permutation_test, region_test, represent, distances,
/// cluster, frechet_mean, confidence_band, stability, rademacher or diagram_limit. These are the
/// experiments of the same names, except that the experiment `distances` adds the option `against`.
/// Throws std::out_of_range for other names.
const ComponentDeclaration& get_analysis_declaration(const std::string& name);

/// Returns the option `option_name` of the analysis `name`. Throws std::out_of_range if it has
/// none.
const Option& get_analysis_option(const std::string& name, const std::string& option_name);

}  // namespace ballast
