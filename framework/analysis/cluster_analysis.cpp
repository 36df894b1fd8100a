#include <ballast/analysis/cluster_analysis.hpp>
#include <ballast/core/error.hpp>

#include <algorithm>

namespace ballast {
namespace {

// Sums of squared distances must not overflow.
constexpr double max_cluster_distance = 1e100;

void require_bounded_distances(std::span<const double> distances) {
  for (const double distance : distances) {
    if (distance <= max_cluster_distance) continue;
    throw InputError(
        "its distance to a reference item is {}, but must be at most {}; rescale the data or, if "
        "the numbers of infinite bars differ, add the stage infinite_bars",
        distance, max_cluster_distance);
  }
}

RepresentationTransformer make_cluster_transformer(ConfigNode config, const Channels& channels) {
  if (config.is_null()) {
    const bool has_diagrams = std::ranges::any_of(channels, is_diagram, &Channel::kind);
    config = get_representation_types().resolve(
        ConfigNode::from_scalar(has_diagrams ? "grid_landscape" : "atol", config.location));
  }
  RepresentationTransformer transformer = get_representation_types().make(config, channels);
  transformer.include_infinite_bars();
  return transformer;
}

ClusterMethod parse_cluster_method(const std::string& name, bool is_euclidean) {
  return name == "k_means" || (name == "auto" && is_euclidean) ? ClusterMethod::k_means
                                                               : ClusterMethod::k_medoids;
}

std::vector<size_t> list_cluster_counts(const ConfigNode& config, const Matrix& distances) {
  const size_t distinct_count = count_distinct_objects(distances);
  if (config["clusters"].as_string() != "auto") {
    const size_t count = config["clusters"].as_size();
    if (count > distinct_count) {
      config["clusters"].throw_error(
          fmt::format("must be at most {}, the number of distinct reference items, got {}",
                      distinct_count, count));
    }
    return count == 0 ? std::vector<size_t>{} : std::vector{count};
  }
  const size_t max_count =
      std::min({config["max_clusters"].as_size(), distinct_count, distances.row_count / 2});
  std::vector<size_t> counts;
  for (size_t count = 2; count <= max_count; ++count) counts.push_back(count);
  return counts.empty() ? std::vector<size_t>{1} : counts;
}

size_t choose_neighbour_count(const ConfigNode& option, size_t reference_count) {
  if (option.as_string() == "auto")
    return std::min(std::clamp<size_t>(reference_count / 5, 2, 20), reference_count - 1);
  if (option.as_size() >= reference_count) {
    option.throw_error(fmt::format("must be less than {}, the number of reference items, got {}",
                                   reference_count, option.as_size()));
  }
  return option.as_size();
}

// Appends the coordinates and the outlier score to the distances to the centres.
DoubleVector make_score_row(const ClusterModel& model, DoubleVector centre_distances,
                            std::span<const double> distances, size_t self_index) {
  centre_distances.append_range(model.scaling.embed(distances));
  centre_distances.push_back(model.outlier_factor.compute_score(distances, self_index));
  return centre_distances;
}

// Fits all parts of `output.model` but the representation. Collective.
void fit_to_distances(const Context& context, const ClusterSettings& settings,
                      const Matrix& distances, ClusterOutput& output) {
  const ConfigNode& config = settings.config;
  ClusterModel& model = output.model;
  std::vector<size_t> cluster_counts;
  context.communicator.run_and_sync_errors([&] {
    cluster_counts = list_cluster_counts(config, distances);
    model.outlier_factor = LocalOutlierFactor::fit(
        distances, choose_neighbour_count(config["neighbours"], distances.row_count));
    if (const size_t axis_count = config["components"].as_size(); axis_count > 0)
      model.scaling = ClassicalScaling::fit(distances, axis_count);
  });
  ClusterSelection selection =
      select_clustering(context.communicator, distances, settings.method, cluster_counts,
                        config["restarts"].as_size(), parse_seed(config).with("clusters"),
                        context.make_progress_callback());
  model.clustering = std::move(selection.clustering);
  ClusterSummary& summary = output.summary;
  summary.method = settings.method == ClusterMethod::k_means ? "k_means" : "k_medoids";
  for (const size_t medoid : model.clustering.medoids)
    summary.medoids.push_back(checked_cast<std::int64_t>(output.reference_indices[medoid]));
  summary.cluster_counts.assign(cluster_counts.begin(), cluster_counts.end());
  summary.silhouettes = std::move(selection.silhouettes);
  if (!cluster_counts.empty()) summary.silhouette = std::ranges::max(summary.silhouettes);
  summary.variance_fractions = model.scaling.variance_fractions;
}

// Constructs all of `sequence` on every rank, with the points of one block at a time. Collective.
std::vector<AnyRepresentation> replicate_representations(
    const Communicator& communicator, const Sequence<AnyRepresentation>& sequence) {
  const size_t block_size =
      PairwiseComputation::compute_column_block_size(communicator, sequence.size);
  std::vector<AnyRepresentation> representations;
  for (size_t begin = 0; begin < sequence.size; begin += block_size) {
    representations.append_range(sequence.fetch_elements(
        communicator, {begin, std::min(begin + block_size, sequence.size)}));
  }
  return representations;
}

}  // namespace

ClusterSettings::ClusterSettings(const ConfigNode& resolved_config, const Pipeline& pipeline)
    : config(resolved_config),
      transformer(
          make_cluster_transformer(config["representation"], pipeline.get_output_channels())),
      method(parse_cluster_method(config["method"].as_string(), transformer.is_euclidean())) {}

DataTree ClusterModel::to_tree() const {
  return {
      .attributes = {{"neighbours", checked_cast<std::int64_t>(outlier_factor.neighbour_count)}},
      .arrays = {{"assignments", make_int64_array(clustering.assignments)},
                 {"medoids", make_int64_array(clustering.medoids)},
                 {"variances", {clustering.variances}},
                 {"mean_squared_distances", {scaling.mean_squared_distances}},
                 {"projections", {scaling.projections.values}},
                 {"variance_fractions", {scaling.variance_fractions}},
                 {"radii", {outlier_factor.radii}},
                 {"mean_reaches", {outlier_factor.mean_reaches}}},
      .groups = {{"representation", representation_state}}};
}

ClusterModel ClusterModel::from_tree(const DataTree& tree, const ClusterSettings& settings,
                                     size_t reference_count) {
  const size_t cluster_count = tree.get_int64s("medoids").size();
  const size_t axis_count = tree.get_doubles("variance_fractions").size();
  const std::int64_t neighbour_count = tree.get_int64("neighbours");
  if (neighbour_count < 0 || std::cmp_greater_equal(neighbour_count, reference_count))
    throw InputError("corrupt clustering: {} neighbours among {} items", neighbour_count,
                     reference_count);
  ClusterModel model{
      tree.get_group("representation"),
      {settings.method,
       tree.get_indices("assignments", cluster_count > 0 ? reference_count : 0, cluster_count),
       tree.get_indices("medoids", cluster_count, reference_count),
       tree.get_doubles("variances",
                        settings.method == ClusterMethod::k_means ? cluster_count : 0)},
      {tree.get_doubles("mean_squared_distances", axis_count > 0 ? reference_count : 0),
       {axis_count, reference_count, tree.get_doubles("projections", axis_count * reference_count)},
       tree.get_doubles("variance_fractions")},
      {static_cast<size_t>(neighbour_count), tree.get_doubles("radii", reference_count),
       tree.get_doubles("mean_reaches", reference_count)}};
  for (size_t c = 0; c < cluster_count; ++c) {
    if (model.clustering.assignments[model.clustering.medoids[c]] != c)
      throw InputError("corrupt clustering: the medoid of cluster {} is not a member", c);
  }
  return model;
}

ItemScorer::ItemScorer(const ClusterSettings& settings, const ClusterModel& model,
                       std::vector<AnyRepresentation> references)
    : settings_(settings), model_(model), references_(std::move(references)) {
  const Clustering& clustering = model.clustering;
  if (clustering.method == ClusterMethod::k_medoids) {
    for (const size_t medoid : clustering.medoids) centres_.push_back(references_[medoid]);
  } else if (settings.transformer.is_euclidean() && settings.transformer.capabilities.has_average) {
    std::vector<std::vector<const AnyRepresentation*>> clusters(clustering.medoids.size());
    for (size_t i = 0; i < clustering.assignments.size(); ++i)
      clusters[clustering.assignments[i]].push_back(&references_[i]);
    for (const auto& members : clusters) centres_.push_back(AnyRepresentation::average(members));
  }
}

DoubleVector ItemScorer::score(const Item& item) const {
  const RepresentationTransformer& transformer = settings_.transformer;
  const AnyRepresentation representation = transformer.transform(item, model_.representation_state);
  const auto compute_row = [&](const std::vector<AnyRepresentation>& others) {
    DoubleVector distances;
    for (const AnyRepresentation& other : others) {
      throw_if_stop_requested();
      distances.push_back(representation.distance(other, transformer.p));
    }
    require_bounded_distances(distances);
    return distances;
  };
  const bool needs_references = centres_.empty() || model_.scaling.projections.row_count > 0 ||
                                model_.outlier_factor.neighbour_count > 0;
  const DoubleVector distances = needs_references ? compute_row(references_) : DoubleVector{};
  return make_score_row(model_,
                        centres_.empty() ? model_.clustering.compute_centre_distances(distances)
                                         : compute_row(centres_),
                        distances, SIZE_MAX);
}

size_t count_score_columns(const ClusterModel& model) {
  return model.clustering.medoids.size() + model.scaling.projections.row_count + 1;
}

ItemScores unpack_item_scores(std::span<const double> rows, const ClusterSettings& settings,
                              const ClusterModel& model) {
  const size_t column_count = count_score_columns(model);
  const size_t item_count = rows.size() / column_count;
  const size_t cluster_count = model.clustering.medoids.size();
  const size_t axis_count = model.scaling.projections.row_count;
  const bool has_outliers = settings.config["neighbours"].as_string() != "0";
  const double threshold = settings.config["threshold"].as_double();
  ItemScores scores{.centre_distances = {item_count, cluster_count},
                    .embedding = {item_count, axis_count}};
  for (size_t i = 0; i < item_count; ++i) {
    const std::span<const double> row = rows.subspan(i * column_count, column_count);
    const std::span<const double> distances = row.first(cluster_count);
    if (cluster_count > 0)
      scores.clusters.push_back(std::ranges::min_element(distances) - distances.begin());
    scores.centre_distances.values.append_range(distances);
    scores.embedding.values.append_range(row.subspan(cluster_count, axis_count));
    if (!has_outliers) continue;
    scores.outlier_scores.push_back(row.back());
    scores.is_outlier.push_back(row.back() > threshold ? 1 : 0);
  }
  return scores;
}

ClusterOutput run_cluster_analysis(const Context& context, const ItemSource& source,
                                   const Pipeline& pipeline, const ClusterSettings& settings) {
  const ExecutionScope scope = context.make_scope();
  const Communicator& communicator = context.communicator;
  const std::vector<ItemMetadata>& metadata = source.get_dataset().items;
  const Seed seed = parse_seed(settings.config);
  ClusterOutput output{
      .reference_indices =
          Random(seed.with("references"))
              .sample_indices(settings.config["references"].as_size(), metadata.size()),
      .fitted =
          load_fitted_items(context.make_phase(0, item_loading_fraction), source, pipeline, seed)};
  const std::vector<size_t>& indices = output.reference_indices;
  const DistributedItems& items = output.fitted.items;
  const RepresentationTransformer& transformer = settings.transformer;
  ClusterModel& model = output.model;
  model.representation_state = transformer.fit(items, seed.with("representation"));
  const DistributedItems reference_items = select_items(items, indices);
  const auto references = transformer.transform_items(reference_items, model.representation_state);
  const double matrix_end =
      item_loading_fraction +
      0.6 * divide_as_double(indices.size(), 2 * metadata.size() - indices.size());
  const Matrix distances =
      compute_distance_matrix<AnyRepresentation>(
          communicator, references, transformer.p, nullptr,
          context.make_phase(item_loading_fraction, matrix_end).make_progress_callback())
          .all_gather();
  const auto run_for_item = [&](size_t index, const std::function<void()>& work) {
    run_with_error_context([&] { return "item '" + metadata[index].id + "'"; }, work);
  };
  communicator.run_and_sync_errors([&] {
    for (size_t r = 0; r < indices.size(); ++r)
      run_for_item(indices[r], [&] { require_bounded_distances(distances.get_row(r)); });
  });
  fit_to_distances(context.make_phase(matrix_end, matrix_end + 0.1), settings, distances, output);

  auto representations = indices.size() < metadata.size()
                             ? replicate_representations(communicator, references)
                             : std::vector<AnyRepresentation>{};
  std::unique_ptr<const ItemScorer> scorer;
  communicator.run_and_sync_errors([&] {
    if (!representations.empty())
      scorer = std::make_unique<ItemScorer>(settings, model, std::move(representations));
  });
  const Range local_range = source.get_local_range();
  const auto compute_row = [&](size_t index) {
    const auto position =
        static_cast<size_t>(std::ranges::lower_bound(indices, index) - indices.begin());
    if (position < indices.size() && indices[position] == index) {
      const std::span<const double> row = distances.get_row(position);
      return make_score_row(model, model.clustering.compute_centre_distances(row), row, position);
    }
    DoubleVector row;
    run_for_item(index,
                 [&] { row = scorer->score(*items.local_items[index - local_range.begin]); });
    return row;
  };
  const Matrix rows =
      DistributedMatrix::from_rows(communicator, local_range, compute_row,
                                   context.make_phase(matrix_end + 0.1, 1).make_progress_callback())
          .all_gather();
  const size_t cluster_count = model.clustering.medoids.size();
  for (size_t i = 0; cluster_count > 0 && i < rows.row_count; ++i) {
    const double distance = std::ranges::min(rows.get_row(i).first(cluster_count));
    output.summary.cost +=
        settings.method == ClusterMethod::k_means ? distance * distance : distance;
  }
  output.rows = rows.values;
  return output;
}

}  // namespace ballast
