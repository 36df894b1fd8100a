#include <ballast/report/sections/sections.hpp>

namespace ballast {

const std::vector<ReportSection>& get_report_sections() {
  static const std::vector<ReportSection> table{
      {"classify", show_classification, show_models_by_case},
      {"regress", show_regression, show_models_by_case},
      {"diagrams", show_measures, show_measures_by_case},
      {"represent", show_representation},
      {"distances", show_distances},
      {"cluster", show_clusters},
      {"frechet_mean", show_frechet_means},
      {"confidence_band", show_confidence_bands},
      {"permutation_test", show_permutation_test},
      {"region_test", show_region_test},
      {"stability", nullptr, show_stability},
      {"rademacher", nullptr, show_rademacher},
      {"diagram_limit", nullptr, show_diagram_limit},
  };
  return table;
}

}  // namespace ballast
