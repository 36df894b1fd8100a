#pragma once

#include <ballast/analysis/declarations.hpp>
#include <ballast/api/unsupervised_problem.hpp>

namespace ballast::testing {

/// Returns the inputs of the analysis `name` with the options `values`. They refer to `sample`.
inline UnsupervisedProblem make_problem(const std::string& name, const Sample& sample,
                                        YamlValues values) {
  return {Communicator(), sample, "", default_seed, values, get_analysis_declaration(name).options};
}

}  // namespace ballast::testing
