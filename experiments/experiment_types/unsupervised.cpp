#include <ballast/analysis/cluster_analysis.hpp>
#include <ballast/analysis/diagram_bands.hpp>
#include <ballast/analysis/frechet_means.hpp>
#include <ballast/core/summation.hpp>

#include "experiment_types/experiment_types.hpp"
#include "experiment_types/single_task.hpp"

#include <fmt/core.h>

#include <algorithm>

// The experiments `cluster`, `frechet_mean` and `confidence_band`. runner/result_tables.hpp writes
// their item columns and bars as CSV.
namespace ballast {
namespace {

void add_item_column(DataTree& result, const std::string& name, Array values) {
  result.arrays[name] = std::move(values);
  Array& names = result.arrays.try_emplace("item_columns", Array{StringVector{}}).first->second;
  std::get<StringVector>(names.values).push_back(name);
}

DoubleVector copy_matrix_column(const Matrix& matrix, size_t column) {
  DoubleVector values(matrix.row_count);
  for (size_t i = 0; i < values.size(); ++i) values[i] = matrix(i, column);
  return values;
}

// Returns a row for each bar of `diagrams`, which are called `names`.
DataTree make_bar_table(std::span<const Item> diagrams, const StringVector& names,
                        const Channels& channels) {
  StringVector diagram_names;
  StringVector channel_names;
  DoubleVector births;
  DoubleVector deaths;
  DoubleVector multiplicities;
  for (size_t i = 0; i < diagrams.size(); ++i) {
    for (const Channel& channel : channels) {
      const Measure& diagram = diagrams[i].get(channel.name);
      for (size_t b = 0; b < diagram.size(); ++b) {
        diagram_names.push_back(names[i]);
        channel_names.push_back(channel.name);
        births.push_back(diagram.get_point(b)[0]);
        deaths.push_back(diagram.get_point(b)[1]);
      }
      multiplicities.append_range(diagram.weights);
    }
  }
  return {.arrays = {{"diagram", {diagram_names}},
                     {"channel", {channel_names}},
                     {"birth", {births}},
                     {"death", {deaths}},
                     {"multiplicity", {multiplicities}}}};
}

// Returns the `local_items` of all ranks. Collective.
std::vector<Item> gather_diagram_items(const Communicator& communicator,
                                       std::span<const Item> local_items,
                                       const Channels& channels) {
  DistributedItems items{communicator, channels};
  for (const Item& item : local_items) items.local_items.push_back(&item);
  return fetch_items(items, {0, communicator.all_reduce_sum(local_items.size())});
}

// Adds the agreement of `clusters` with the class labels, if there are any.
void add_label_agreement(DataTree& result, std::span<const ItemMetadata> items,
                         const Int64Vector& clusters) {
  std::map<std::string, size_t> class_indices;
  std::vector<size_t> classes;
  std::vector<size_t> labelled_clusters;
  for (size_t i = 0; i < clusters.size(); ++i) {
    if (items[i].label.empty()) continue;
    classes.push_back(
        class_indices.try_emplace(items[i].label, class_indices.size()).first->second);
    labelled_clusters.push_back(checked_cast<size_t>(clusters[i]));
  }
  if (class_indices.size() < 2 || has_continuous_labels(items)) return;
  result.groups["metrics"].attributes["adjusted_rand_index"] =
      compute_adjusted_rand_index(classes, labelled_clusters);
}

class ClusterExperiment : public SingleTaskExperiment {
 public:
  explicit ClusterExperiment(const SweepPoint& sweep_point)
      : SingleTaskExperiment(sweep_point), settings_(get_config(), get_pipeline()) {}

  // Every rank has the distances between the references and their squares and, if there are other
  // items, the references' representations.
  [[nodiscard]] MemoryRequirement estimate_memory() const override {
    DatasetSize references = get_dataset_size();
    const size_t count = std::min(get_item_count(), get_config()["references"].as_size());
    references.item_count = count;
    const RepresentationTransformer& transformer = settings_.transformer;
    const size_t representation_bytes =
        count < get_item_count() ? transformer.estimate_representation_bytes(references) : 0;
    return add_item_state_memory(
        transformer.estimate_pairwise_memory(references, references) +
        MemoryEstimate{.replicated_bytes =
                           2 * sizeof(double) * count * count + representation_bytes});
  }

  [[nodiscard]] DataTree run(const Task& /*task*/, TaskContext& context) const override {
    const ClusterOutput output =
        run_cluster_analysis(context, get_source(context), get_pipeline(), settings_);
    const ItemScores scores = unpack_item_scores(output.rows, settings_, output.model);
    const ClusterSummary& summary = output.summary;
    DataTree result{.attributes = {{"method", summary.method}},
                    .groups = {{"fitted", output.fitted.pipeline_state},
                               {"representation", output.model.representation_state}}};
    auto& metrics = result.groups["metrics"].attributes;
    metrics["reference_items"] = static_cast<double>(output.reference_indices.size());
    if (!scores.clusters.empty()) {
      DoubleVector distances(get_item_count());
      for (size_t i = 0; i < distances.size(); ++i)
        distances[i] = std::ranges::min(scores.centre_distances.get_row(i));
      add_item_column(result, "cluster", {scores.clusters});
      add_item_column(result, "centre_distance", {distances});
      result.arrays["medoids"] = {summary.medoids};
      result.arrays["cluster_counts"] = {summary.cluster_counts};
      result.arrays["silhouettes"] = {summary.silhouettes};
      metrics["clusters"] = static_cast<double>(summary.medoids.size());
      metrics["silhouette"] = summary.silhouette;
      metrics["cluster_cost"] = summary.cost;
      add_label_agreement(result, get_dataset().items, scores.clusters);
    }
    result.arrays["variance_fractions"] = {summary.variance_fractions};
    for (size_t axis = 0; axis < scores.embedding.column_count; ++axis) {
      add_item_column(result, fmt::format("embedding_{}", axis + 1),
                      {copy_matrix_column(scores.embedding, axis)});
    }
    if (!scores.outlier_scores.empty()) {
      add_item_column(result, "outlier_score", {scores.outlier_scores});
      add_item_column(result, "is_outlier", {scores.is_outlier});
      metrics["outliers"] = static_cast<double>(std::ranges::count(scores.is_outlier, 1));
    }
    return result;
  }

 private:
  ClusterSettings settings_;
};

class FrechetMeanExperiment : public SingleTaskExperiment {
 public:
  explicit FrechetMeanExperiment(const SweepPoint& sweep_point)
      : SingleTaskExperiment(sweep_point), settings_(get_config(), get_dataset(), get_pipeline()) {}

  // Every rank has all diagrams as measures and as barcodes, and each thread has those of a class.
  [[nodiscard]] MemoryRequirement estimate_memory() const override {
    return add_item_state_memory(
        {.replicated_bytes = (2 + get_thread_count()) * get_dataset_size().compute_total_bytes()});
  }

  [[nodiscard]] DataTree run(const Task& /*task*/, TaskContext& context) const override {
    const FrechetMeans means =
        run_frechet_mean(context, get_source(context), get_pipeline(), settings_);
    DataTree result{.arrays = {{"classes", {means.classes}}, {"energies", {means.energies}}},
                    .groups = {{"bars", make_bar_table(means.means, means.classes, means.channels)},
                               {"channels", to_tree(means.channels)}}};
    add_item_column(result, "distance_to_mean", {means.distances});
    LabelMeans energies;
    for (size_t k = 0; k < means.classes.size(); ++k)
      energies[means.classes[k]] = means.energies[k];
    add_class_metrics(result, "energy", energies);
    return result;
  }

 private:
  FrechetSettings settings_;
};

class ConfidenceBandExperiment : public SingleTaskExperiment {
 public:
  explicit ConfidenceBandExperiment(const SweepPoint& sweep_point)
      : SingleTaskExperiment(sweep_point), settings_(get_config(), get_dataset(), get_pipeline()) {}

  // Beside the pipeline's output, a rank has its raw clouds and a copy of their diagrams.
  [[nodiscard]] MemoryRequirement estimate_memory() const override {
    const auto clouds = DatasetSize::from_metadata(get_dataset().items, get_dataset().channels);
    return add_item_state_memory(
        {clouds.compute_total_bytes() + get_dataset_size().compute_total_bytes()});
  }

  [[nodiscard]] DataTree run(const Task& /*task*/, TaskContext& context) const override {
    constexpr size_t max_drawn_item_count = 6;
    const Communicator& communicator = context.communicator;
    const ItemSource& source = get_source(context);
    const DiagramBands bands = run_confidence_band(context, source, get_pipeline(), settings_);
    const Channels& channels = bands.channels;
    StringVector ids;
    for (const ItemMetadata& item : get_dataset().items) ids.push_back(item.id);
    const std::vector<Item> signal = gather_diagram_items(communicator, bands.signal, channels);
    const size_t drawn_count = source.get_local_range().clamp_to({0, max_drawn_item_count}).size();
    const std::vector<Item> drawn =
        gather_diagram_items(communicator, std::span(bands.diagrams).first(drawn_count), channels);
    DataTree result{
        .attributes = {{"method", settings_.filtration.stages ? "hausdorff" : "bottleneck"},
                       {"sample_size", checked_cast<std::int64_t>(drawn.size())}},
        .groups = {{"bars", make_bar_table(signal, ids, channels)},
                   {"sample_bars", make_bar_table(drawn, ids, channels)},
                   {"channels", to_tree(channels)}}};
    const Matrix widths{ids.size(), channels.size(), communicator.all_gather(bands.widths.values)};
    for (size_t c = 0; c < channels.size(); ++c) {
      const std::string& name = channels[c].name;
      DoubleVector counts(signal.size());
      for (size_t i = 0; i < signal.size(); ++i) counts[i] = signal[i].get(name).compute_mass();
      add_item_column(result, "width_" + name, {copy_matrix_column(widths, c)});
      add_item_column(result, "signal_bars_" + name, {counts});
      result.groups["metrics"].attributes["signal_bars_" + name] =
          divide_as_double(sum_sequentially(counts), counts.size());
    }
    return result;
  }

 private:
  BandSettings settings_;
};

}  // namespace

Component<ExperimentFactory> make_cluster_component() {
  return {get_analysis_declaration("cluster"), make_experiment<ClusterExperiment>};
}

Component<ExperimentFactory> make_frechet_mean_component() {
  return {get_analysis_declaration("frechet_mean"), make_experiment<FrechetMeanExperiment>};
}

Component<ExperimentFactory> make_confidence_band_component() {
  return {get_analysis_declaration("confidence_band"), make_experiment<ConfidenceBandExperiment>};
}

}  // namespace ballast
