#include <ballast/analysis/cluster_analysis.hpp>
#include <ballast/analysis/declarations.hpp>
#include <ballast/api/fitted_clustering.hpp>
#include <ballast/api/unsupervised_problem.hpp>

#include <mutex>

namespace ballast {
namespace {

constexpr const char* clustering_tree_type = "clustering";

}  // namespace

struct FittedClustering::State {
  FittedPipeline stages;
  ClusterSettings settings;
  ClusterModel model;
  DataTree references;  // The serialised reference items.
  mutable std::mutex scorer_mutex;
  mutable std::unique_ptr<const ItemScorer> scorer;

  explicit State(FittedPipeline fitted_stages)
      : stages(std::move(fitted_stages)), settings(stages.config, *stages.pipeline) {}

  // The representations of the references are computed on first use.
  const ItemScorer& get_scorer() const {
    const std::scoped_lock lock(scorer_mutex);
    if (scorer) return *scorer;
    const RepresentationTransformer& transformer = settings.transformer;
    std::vector<Item> items = deserialise_items(references, transformer.channels);
    const size_t count = items.size();
    const Sequence<AnyRepresentation> sequence{
        count, transformer.make_batch_accessor(0, std::move(items), model.representation_state)};
    scorer = std::make_unique<ItemScorer>(settings, model, sequence.make_elements({0, count}));
    return *scorer;
  }
};

FitResult<FittedClustering, ClusterResult> FittedClustering::fit(const Context& context,
                                                                 const Sample& sample,
                                                                 const ClusterOptions& options) {
  const ExecutionScope scope = context.make_scope();
  const UnsupervisedProblem problem(context.communicator, sample, options.mass, options.seed,
                                    {{"pipeline", options.pipeline},
                                     {"representation", options.representation},
                                     {"method", options.method},
                                     {"clusters", options.clusters},
                                     {"max_clusters", format_option(options.max_clusters)},
                                     {"restarts", format_option(options.restarts)},
                                     {"components", format_option(options.components)},
                                     {"neighbours", options.neighbours},
                                     {"threshold", format_option(options.threshold)},
                                     {"references", format_option(options.references)}},
                                    get_analysis_declaration("cluster").options);
  std::shared_ptr<State> state;
  context.communicator.run_and_sync_errors(
      [&] { state = std::make_shared<State>(FittedPipeline::from_problem(problem, {})); });
  ClusterOutput output =
      run_cluster_analysis(context, problem.source, *problem.pipeline, state->settings);
  state->stages.state = std::move(output.fitted.pipeline_state);
  state->model = std::move(output.model);
  DistributedItems references = select_items(output.fitted.items, output.reference_indices);
  references.channels = state->settings.transformer.channels;
  state->references = ballast::to_tree(references);
  const size_t column_count = count_score_columns(state->model);
  const Range local_range = problem.source.get_local_range();
  const auto local_rows =
      std::span(output.rows)
          .subspan(local_range.begin * column_count, local_range.size() * column_count);
  context.report_progress(1);
  return {
      FittedClustering(state),
      {unpack_item_scores(local_rows, state->settings, state->model), std::move(output.summary)}};
}

FittedClustering FittedClustering::from_tree(const DataTree& tree) {
  const auto state = std::make_shared<State>(FittedPipeline::from_tree(
      tree, clustering_tree_type, get_analysis_declaration("cluster").options));
  state->references = tree.get_group("references");
  const std::string& channel_name = state->settings.transformer.channels.front().name;
  state->model =
      ClusterModel::from_tree(tree.get_group("clustering"), state->settings,
                              state->references.get_group(channel_name).get_int64s("sizes").size());
  return FittedClustering(state);
}

ItemScores FittedClustering::predict(const Context& context, const Sample& sample) const {
  const ExecutionScope scope = context.make_scope();
  const ItemScorer* scorer = nullptr;
  context.communicator.run_and_sync_errors([&] { scorer = &state_->get_scorer(); });
  const size_t column_count = count_score_columns(state_->model);
  DoubleVector rows(sample.entries.size() * column_count);
  state_->stages.for_each_output(
      context, sample, FittedPipeline::Phases::all, [&](size_t index, const Item& item) {
        std::ranges::copy(scorer->score(item), rows.data() + index * column_count);
      });
  return unpack_item_scores(rows, state_->settings, state_->model);
}

DataTree FittedClustering::to_tree() const {
  DataTree tree = state_->stages.to_tree(clustering_tree_type);
  tree.groups["clustering"] = state_->model.to_tree();
  tree.groups["references"] = state_->references;
  return tree;
}

}  // namespace ballast
