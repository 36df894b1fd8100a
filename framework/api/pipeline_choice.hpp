#pragma once

#include <ballast/api/sample.hpp>
#include <ballast/parallel/context.hpp>

namespace ballast {

struct PipelineChoiceOptions {
  bool is_regression = false;
  /// Also inferred from `Sample::origin`, and from isotopes among the axis names.
  bool is_mass_cytometry = false;
};

/// Returns the pipeline that `ballast init` writes for the same items and labels, as the YAML of
/// `FitOptions::pipeline`. Collective.
std::string choose_default_pipeline(const Context& context, const Sample& sample,
                                    const PipelineChoiceOptions& options = {});

}  // namespace ballast
