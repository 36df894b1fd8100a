#include <ballast/analysis/cluster_analysis.hpp>
#include <ballast/analysis/declarations.hpp>
#include <ballast/analysis/diagram_bands.hpp>
#include <ballast/analysis/frechet_means.hpp>

namespace ballast {

ComponentDeclaration declare_cluster_analysis() {
  using namespace accepts;
  return {
      "cluster",
      "Clusters the items, embeds them in the plane, and scores them as outliers. Needs no labels.",
      {{"representation", optional(get_representation_types().make_value_type()), "~",
        "The representation that defines the distance; by default grid_landscape for diagrams, and "
        "atol for other measures."},
       {"method", one_of({"auto", "k_means", "k_medoids"}), "auto",
        "auto is k_means if the distance comes from a scalar product, and k_medoids otherwise."},
       {"clusters", or_keyword(integer(0, 1000), "auto"), "auto",
        "The number of clusters; auto maximises the silhouette, and 0 disables clustering."},
       {"max_clusters", integer(2, 100), "10", "The largest number of clusters that auto tries."},
       {"restarts", integer(1, 1000), "10",
        "The number of random initialisations for each number of clusters."},
       {"components", integer(0, 10), "2",
        "The number of axes of the embedding, by classical multidimensional scaling; 0 disables "
        "it."},
       {"neighbours", or_keyword(integer(0, 1000), "auto"), "auto",
        "The number of neighbours in the local outlier factor; auto is a fifth of the items, from "
        "2 "
        "to 20, and 0 disables it."},
       {"threshold", number(1), "2", "An item with a larger local outlier factor is an outlier."},
       {"references", integer(2, 10'000), "1000",
        "With more items than this, the methods are fitted to a random sample of this size, and "
        "applied to all items. The time is proportional to this times the number of items."}}};
}

ComponentDeclaration declare_frechet_mean(const Option& label_type_option) {
  return {"frechet_mean",
          "Computes the diagram with the least mean squared 2-Wasserstein distance to the diagrams "
          "of each class. Needs no labels.",
          {{"restarts", accepts::or_keyword(accepts::integer(1, 1000), "auto"), "auto",
            "The number of local searches, of which the best is kept; auto is from 16 for small "
            "diagrams to 1 for large ones."},
           label_type_option}};
}

ComponentDeclaration declare_confidence_band() {
  using namespace accepts;
  return {
      "confidence_band",
      "Separates signal from noise in the diagrams of each cloud, by a bootstrap of its points. "
      "Needs no labels.",
      {{"confidence", number(0.5, 0.9999), "0.95",
        "The confidence level: the probability that the band of a diagram contains all its "
        "noise."},
       {"resamples", integer(1, 1'000'000), "200",
        "The number of bootstrap resamples of each cloud."},
       {"method", one_of({"auto", "hausdorff", "bottleneck"}), "auto",
        "hausdorff compares each resample with the cloud, and applies to cech and rips. bottleneck "
        "runs the pipeline on each resample and compares the diagrams, and suits dtm_grid. auto is "
        "hausdorff if that applies."}}};
}

}  // namespace ballast
