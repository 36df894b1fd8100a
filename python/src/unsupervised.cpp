#include <ballast/api/diagram_analyses.hpp>
#include <ballast/api/fitted_clustering.hpp>

#include "arrays.hpp"
#include "context.hpp"
#include "sample.hpp"
#include "trees.hpp"

namespace ballast::python {
namespace {

nb::dict convert_item_scores(ItemScores scores) {
  nb::dict result;
  result["clusters"] = to_numpy(std::move(scores.clusters));
  result["centre_distances"] = to_numpy(std::move(scores.centre_distances));
  result["embedding"] = to_numpy(std::move(scores.embedding));
  result["outlier_scores"] = to_numpy(std::move(scores.outlier_scores));
  result["is_outlier"] = to_numpy(std::move(scores.is_outlier));
  return result;
}

nb::tuple fit_clustering(const PythonContext& context, const SampleHandle& sample,
                         const ClusterOptions& options) {
  auto [clustering, output] = compute(context, [=](const Context& native) {
    return FittedClustering::fit(native, *sample, options);
  });
  ClusterSummary& summary = output.summary;
  nb::dict result = convert_item_scores(std::move(output.scores));
  result["medoids"] = to_numpy(std::move(summary.medoids));
  result["cost"] = summary.cost;
  result["silhouette"] = summary.silhouette;
  result["cluster_counts"] = to_numpy(std::move(summary.cluster_counts));
  result["silhouettes"] = to_numpy(std::move(summary.silhouettes));
  result["variance_fractions"] = to_numpy(std::move(summary.variance_fractions));
  return nb::make_tuple(std::move(clustering), result);
}

nb::dict predict_item_scores(const FittedClustering& clustering, const PythonContext& context,
                             const SampleHandle& sample) {
  return convert_item_scores(
      compute(context, [=](const Context& native) { return clustering.predict(native, *sample); }));
}

SampleHandle make_diagram_sample(std::vector<Item> items, const Channels& channels) {
  Sample sample{.kind = Kind::diagram, .channels = channels};
  for (Item& item : items) sample.add(std::move(item));
  return SampleHandle(std::move(sample));
}

nb::dict run_frechet_means(const PythonContext& context, const SampleHandle& sample,
                           const std::string& pipeline, const std::string& restarts,
                           std::uint64_t seed, const std::string& label_type,
                           const std::string& mass) {
  const FrechetOptions options{pipeline, restarts, seed, label_type, mass};
  FrechetMeans means = compute(context, [=](const Context& native) {
    return compute_frechet_means(native, *sample, options);
  });
  nb::dict result;
  result["classes"] = means.classes;
  result["means"] = make_diagram_sample(std::move(means.means), means.channels);
  result["energies"] = to_numpy(std::move(means.energies));
  result["distances"] = to_numpy(std::move(means.distances));
  return result;
}

nb::dict run_diagram_bands(const PythonContext& context, const SampleHandle& sample,
                           const std::string& pipeline, std::optional<double> confidence,
                           std::optional<size_t> resamples, const std::string& method,
                           std::uint64_t seed, const std::string& mass) {
  const BandOptions options{pipeline, confidence, resamples, method, seed, mass};
  DiagramBands bands = compute(context, [=](const Context& native) {
    return compute_diagram_bands(native, *sample, options);
  });
  nb::dict result;
  result["widths"] = to_numpy(std::move(bands.widths));
  result["diagrams"] = make_diagram_sample(std::move(bands.diagrams), bands.channels);
  result["signal"] = make_diagram_sample(std::move(bands.signal), bands.channels);
  return result;
}

}  // namespace

void bind_unsupervised(nb::module_& module) {
  using std::string;
  using OptionalCount = std::optional<size_t>;
  nb::class_<ClusterOptions>(module, "ClusterOptions")
      .def(nb::init<string, string, string, string, OptionalCount, OptionalCount, OptionalCount,
                    string, std::optional<double>, OptionalCount, std::uint64_t, string>(),
           "pipeline"_a = "", "representation"_a = "", "method"_a = "", "clusters"_a = "",
           "max_clusters"_a = nb::none(), "restarts"_a = nb::none(), "components"_a = nb::none(),
           "neighbours"_a = "", "threshold"_a = nb::none(), "references"_a = nb::none(),
           "seed"_a = default_seed, "mass"_a = "");
  nb::class_<FittedClustering> clustering(module, "FittedClustering");
  bind_tree_conversions(clustering);
  clustering.def_static("fit", fit_clustering, "context"_a, "sample"_a, "options"_a)
      .def("predict", predict_item_scores, "context"_a, "sample"_a);
  module.def("compute_frechet_means", run_frechet_means, "context"_a, "sample"_a, nb::kw_only(),
             "pipeline"_a = "", "restarts"_a = "", "seed"_a = default_seed, "label_type"_a = "",
             "mass"_a = "");
  module.def("compute_diagram_bands", run_diagram_bands, "context"_a, "sample"_a, nb::kw_only(),
             "pipeline"_a = "", "confidence"_a = nb::none(), "resamples"_a = nb::none(),
             "method"_a = "", "seed"_a = default_seed, "mass"_a = "");
}

}  // namespace ballast::python
