#include "experiment_types/experiment_types.hpp"

namespace ballast {

const ExperimentTable& get_experiment_types() {
  static const ExperimentTable registry(
      "experiment",
      {make_classify_component(), make_regress_component(), make_diagrams_component(),
       make_represent_component(), make_distances_component(), make_cluster_component(),
       make_frechet_mean_component(), make_confidence_band_component(),
       make_permutation_test_component(), make_region_test_component(), make_stability_component(),
       make_rademacher_component(), make_diagram_limit_component()});
  return registry;
}

}  // namespace ballast
