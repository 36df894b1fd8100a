#pragma once

#include <ballast/estimators/representations/representation_transformer.hpp>

namespace ballast {

/// Extends the representation of `transformer` with the covariate channels of the items to which it
/// is fitted, if there are any. They are standardised, and together have the variance of the
/// original representation.
void include_covariates(RepresentationTransformer& transformer);

}  // namespace ballast
