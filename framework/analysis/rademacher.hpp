#pragma once

#include <ballast/analysis/inputs.hpp>

namespace ballast {

struct RademacherSettings {
  size_t centre_count;
  size_t draw_count;
  Seed seed;

  RademacherSettings(const ConfigNode& config, const Pipeline& pipeline);
};

struct RademacherOutput {
  DoubleVector correlations;  ///< per sign vector: the maximum over the balls
  double complexity = 0;      ///< their mean
  double standard_error = 0;  ///< 0 if all sign vectors are enumerated
  double mean_mass = 0;
  double rms_mass = 0;
  /// `complexity` divided by rms_mass * sqrt((dimension + 1) / item count); NaN without mass.
  double constant = 0;
  DataTree pipeline_state;
};

/// Estimates the empirical Rademacher complexity of the masses of balls. Every rank holds all
/// points. Collective.
RademacherOutput run_rademacher(const Context& context, const ItemSource& source,
                                const Pipeline& pipeline, const RademacherSettings& settings);

}  // namespace ballast
