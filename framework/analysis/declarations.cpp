#include <ballast/analysis/cluster_analysis.hpp>
#include <ballast/analysis/declarations.hpp>
#include <ballast/analysis/diagram_bands.hpp>
#include <ballast/analysis/frechet_means.hpp>
#include <ballast/estimators/models/region_options.hpp>
#include <ballast/estimators/representations/representation_transformer.hpp>

namespace ballast {
namespace {

Option make_label_type_option() {
  return {"label_type", accepts::one_of({"auto", "class", "number"}), "auto",
          "Whether labels are classes or numeric values. With auto, numbers are numeric values if "
          "they are mostly distinct, or have over ten distinct values that are not consecutive "
          "codes from 0 or 1."};
}

Option make_permutations_option() {
  return {"permutations", accepts::integer(1, 10'000'000),
          std::to_string(default_permutation_count),
          "The number of label permutations. Groups, and items without a group, are permuted as "
          "units. If there are no more distinct labellings than this, each is evaluated once."};
}

Option make_representation_option(const std::string& default_type, std::string help) {
  return {"representation", get_representation_types().make_value_type(default_type), default_type,
          std::move(help)};
}

Option make_distance_option() {
  return {"distance", get_representation_types().make_value_type(), "bottleneck",
          "The representation that defines the distance."};
}

ComponentDeclaration declare_permutation_test() {
  return {"permutation_test",
          "Tests whether the classes differ: by the distance between their means or, for a "
          "representation without means, by the energy distance. A numeric label is tested for "
          "association.",
          {make_representation_option("landscape",
                                      "The representation in which the items are compared."),
           make_permutations_option(), make_label_type_option()}};
}

ComponentDeclaration declare_region_test() {
  using namespace accepts;
  return {
      "region_test",
      "Tests in which regions the classes' masses differ, or the mass correlates with a "
      "numeric label, controlling the family-wise error rate.",
      add_half_space_options(
          {{"boxes", integer(0, 1'000'000), "1000", "The number of boxes, over all channels."},
           {"balls", integer(0, 1'000'000), "0", "The number of balls."},
           {"search", integer(0, 200), "3",
            "The maximum number of boxes that a supervised search adds, to find rare populations. "
            "They are searched for on a part of the items and tested on the rest, at half of "
            "'level'. Skipped if the rest is too small to be significant."},
           {"level", positive_number(1), "0.05",
            "The significance level for the adjusted p-value of a region."},
           make_permutations_option(),
           make_label_type_option()})};
}

ComponentDeclaration declare_represent() {
  using namespace accepts;
  return {"represent",
          "Stores a vector for each item, and each class's mean with a bootstrap confidence band. "
          "Needs no labels.",
          {make_representation_option("grid_landscape",
                                      "The representation that computes the vectors."),
           {"confidence", number(0.5, 0.9999), "0.95",
            "The confidence level: the probability that a band contains its class's entire true "
            "mean."},
           {"resamples", integer(0, 1'000'000), "1000",
            "The number of bootstrap resamples. Groups and duplicate items are resampled as "
            "units. With 0 the bands are infinite."},
           make_label_type_option()}};
}

ComponentDeclaration declare_distances() {
  using namespace accepts;
  return {"distances",
          "Stores the pairwise distances between all items and, optionally, a Gram matrix. Needs "
          "no labels.",
          {make_distance_option(),
           {"kernel", optional(or_keyword(one_of(Kernel::get_type_names()), "auto")), "~",
            "The kernel of the Gram matrix, as for the model svm."},
           {"width", or_keyword(positive_number(), "auto"), "auto",
            "The width of a gaussian or laplacian kernel; auto is the median distance."}}};
}

ComponentDeclaration declare_stability() {
  return {"stability",
          "Adds noise to each item, and measures the distance between the pipeline's outputs with "
          "and without it. Needs no labels.",
          {{"noise", accepts::number(0), required,
            "The standard deviation of the Gaussian noise on each coordinate."},
           make_distance_option()}};
}

ComponentDeclaration declare_rademacher() {
  using namespace accepts;
  return {"rademacher",
          "Estimates the empirical Rademacher complexity of the masses of balls. Needs no labels.",
          {{"centres", integer(1, 1'000'000), "500",
            "The number of ball centres to search, each with every radius."},
           {"draws", integer(2, 100'000), "256",
            "The number of random sign vectors. With up to 12 items, all sign vectors are "
            "enumerated instead."}}};
}

ComponentDeclaration declare_diagram_limit() {
  using namespace accepts;
  return {
      "diagram_limit",
      "Counts the points of Cech diagrams near the origin, rescaled so that the count tends "
      "to a constant times the integral of a power of the clouds' density.",
      {{"homology", integer(0, 9), "0", "The homology dimension k; the power is k + 2."},
       {"dimension", or_keyword(integer(1, 100), "auto"), "auto",
        "The dimension of the manifold that the points lie on; auto is the number of "
        "coordinates."},
       {"births", optional(list_of(number(0))), "~",
        "The interval of births to count, as [low, high] in units of the scale; by default all."},
       {"deaths", list_of(number(0)), "[0.35, 0.7]",
        "The interval of deaths to count, as [low, high] in units of the scale."},
       {"rate", or_keyword(positive_number(), "auto"), "auto",
        "The scale for n points is n^-rate; auto is the rate of the paper's Theorem 3.7."}}};
}

}  // namespace

const ComponentDeclaration& get_analysis_declaration(const std::string& name) {
  static const std::vector<ComponentDeclaration> declarations{
      declare_permutation_test(),
      declare_region_test(),
      declare_represent(),
      declare_distances(),
      declare_stability(),
      declare_rademacher(),
      declare_diagram_limit(),
      declare_cluster_analysis(),
      declare_frechet_mean(make_label_type_option()),
      declare_confidence_band()};
  const auto declaration = std::ranges::find(declarations, name, &ComponentDeclaration::name);
  if (declaration == declarations.end()) throw std::out_of_range("no analysis '" + name + "'");
  return *declaration;
}

const Option& get_analysis_option(const std::string& name, const std::string& option_name) {
  const Options& options = get_analysis_declaration(name).options;
  const auto option = std::ranges::find(options, option_name, &Option::name);
  if (option == options.end()) throw std::out_of_range("no option '" + option_name + "'");
  return *option;
}

}  // namespace ballast
