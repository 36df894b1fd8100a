#pragma once

#include <ballast/runner/experiment.hpp>

namespace ballast {

/// Returns the registry of the values of the config key `experiment`. The first is the default.
const ExperimentTable& get_experiment_types();

// The factories are defined in this directory.
Component<ExperimentFactory> make_classify_component();
Component<ExperimentFactory> make_regress_component();
Component<ExperimentFactory> make_diagrams_component();
Component<ExperimentFactory> make_represent_component();
Component<ExperimentFactory> make_distances_component();
Component<ExperimentFactory> make_cluster_component();
Component<ExperimentFactory> make_frechet_mean_component();
Component<ExperimentFactory> make_confidence_band_component();
Component<ExperimentFactory> make_permutation_test_component();
Component<ExperimentFactory> make_region_test_component();
Component<ExperimentFactory> make_stability_component();
Component<ExperimentFactory> make_rademacher_component();
Component<ExperimentFactory> make_diagram_limit_component();

}  // namespace ballast
