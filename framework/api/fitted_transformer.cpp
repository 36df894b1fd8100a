#include <ballast/analysis/declarations.hpp>
#include <ballast/analysis/vectors.hpp>
#include <ballast/api/fitted_transformer.hpp>
#include <ballast/api/transformer_file.hpp>
#include <ballast/api/unsupervised_problem.hpp>
#include <ballast/core/error.hpp>

namespace ballast {
namespace {

// The fraction of the progress of `fit_vectorise` that is assigned to the pipeline.
constexpr double vectorise_pipeline_fraction = 0.7;

Options declare_transformer_options() {
  Option representation = get_analysis_option("represent", "representation");
  representation.type = accepts::optional(representation.type);
  representation.default_value = "~";
  return {representation, {"first_stage_index", accepts::optional(accepts::integer(0)), "~", ""}};
}

// Returns a sample of `channels`, with the metadata of `input` and no values yet.
Sample make_output_sample(const Sample& input, const Channels& channels) {
  Sample output{.kind = channels.front().kind, .channels = channels};
  output.entries.reserve(input.entries.size());
  for (const Sample::Entry& entry : input.entries) {
    output.entries.push_back({.label = entry.label,
                              .group = entry.group,
                              .split = entry.split,
                              .weight = entry.weight,
                              .id = entry.id,
                              .covariates = entry.covariates,
                              .batch = entry.batch});
  }
  return output;
}

void move_output_channels(Item& item, Sample& output, size_t index) {
  for (const Channel& channel : output.channels)
    output.entries[index].item.channels.insert(item.channels.extract(channel.name));
}

}  // namespace

struct FittedTransformer::State {
  FittedPipeline stages;
  std::optional<Vectoriser> vectoriser;
  DataTree representation_state;
  DataTree input_schema;

  explicit State(FittedPipeline fitted_stages) : stages(std::move(fitted_stages)) {
    const ConfigNode& representation = stages.config["representation"];
    if (!representation.is_null())
      vectoriser.emplace(representation, stages.pipeline->get_output_channels());
  }

  [[nodiscard]] const Vectoriser& get_vectoriser() const {
    if (vectoriser) return *vectoriser;
    throw InputError("vectors require the option 'representation', such as grid_landscape");
  }

  // What the caller of `fit` computes from the pipeline's output.
  enum class Output { none, items, vectors };

  // Returns the state with the items after the pipeline, which are omitted if nothing needs them.
  static FitResult<std::shared_ptr<const State>, FittedItems> fit(const Context& context,
                                                                  const Sample& sample,
                                                                  const TransformerOptions& options,
                                                                  Output output) {
    const UnsupervisedProblem problem(
        context.communicator, sample, options.mass, options.seed,
        {{"pipeline", options.pipeline},
         {"representation", options.representation},
         {"first_stage_index", format_option(options.first_stage_index)}},
        declare_transformer_options());
    std::shared_ptr<State> state;
    context.communicator.run_and_sync_errors([&] {
      state = std::make_shared<State>(FittedPipeline::from_problem(problem, {}));
      state->input_schema = problem.source.get_dataset().input_schema;
      if (output == Output::vectors) std::ignore = state->get_vectoriser();
    });
    if (output == Output::none && !state->vectoriser && !problem.pipeline->has_fitted_phase()) {
      const std::vector<size_t> indices = make_iota(problem.source.get_dataset().items.size());
      // Loading an item validates it.
      problem.source.for_each_raw_item(
          context.communicator, problem.source.select_local_indices(indices), [](size_t, Item&) {},
          context.make_progress_callback());
      return {state};
    }
    FittedItems fitted = problem.compute_items(context);
    state->stages.state = fitted.pipeline_state;
    if (state->vectoriser)
      state->representation_state = state->vectoriser->fit(fitted.items, Seed(options.seed));
    return {state, std::move(fitted)};
  }
};

FittedTransformer FittedTransformer::fit(const Context& context, const Sample& sample,
                                         const TransformerOptions& options) {
  const ExecutionScope scope = context.make_scope();
  return FittedTransformer(State::fit(context, sample, options, State::Output::none).transformer);
}

FitResult<FittedTransformer, Sample> FittedTransformer::fit_transform(
    const Context& context, const Sample& sample, const TransformerOptions& options) {
  const ExecutionScope scope = context.make_scope();
  const auto [state, fitted] = State::fit(context, sample, options, State::Output::items);
  Sample output = make_output_sample(sample, fitted.items.channels);
  for (size_t i = 0; i < output.entries.size(); ++i)
    move_output_channels((*fitted.owned_items)[i], output, i);
  return {FittedTransformer(state), std::move(output)};
}

FitResult<FittedTransformer, Matrix> FittedTransformer::fit_vectorise(
    const Context& context, const Sample& sample, const TransformerOptions& options) {
  const ExecutionScope scope = context.make_scope();
  const auto [state, fitted] = State::fit(context.make_phase(0, vectorise_pipeline_fraction),
                                          sample, options, State::Output::vectors);
  DistributedMatrix vectors = state->get_vectoriser().compute_vectors(
      fitted.items, state->representation_state,
      context.make_phase(vectorise_pipeline_fraction, 1).make_progress_callback());
  return {FittedTransformer(state), std::move(vectors.local_block)};
}

FittedTransformer FittedTransformer::from_tree(const DataTree& tree) {
  const auto state = std::make_shared<State>(
      FittedPipeline::from_tree(tree, transformer_tree_type, declare_transformer_options()));
  if (state->vectoriser) state->representation_state = tree.get_group("representation");
  if (tree.groups.contains("reading")) state->input_schema = tree.get_group("reading");
  return FittedTransformer(state);
}

Sample FittedTransformer::transform(const Context& context, const Sample& sample) const {
  Sample output = make_output_sample(sample, get_output_channels());
  state_->stages.for_each_output(
      context, sample, FittedPipeline::Phases::all,
      [&](size_t index, Item& item) { move_output_channels(item, output, index); });
  return output;
}

Sample FittedTransformer::compute_diagrams(const Context& context, const Sample& sample) const {
  const auto& diagrams = state_->stages.pipeline->get_stored_diagrams();
  if (diagrams.empty()) {
    throw InputError(
        "the input has no diagrams, and the pipeline has no filtration before its fitted stages");
  }
  Sample output = make_output_sample(sample, get_diagram_channels());
  state_->stages.for_each_output(
      context, sample, FittedPipeline::Phases::cached, [&](size_t index, Item& item) {
        for (const auto& [channel, cached_name] : diagrams)
          output.entries[index].item.set(channel.name, std::move(item.get(cached_name)));
      });
  return output;
}

Matrix FittedTransformer::vectorise(const Context& context, const Sample& sample) const {
  const Vectoriser& vectoriser = state_->get_vectoriser();
  const DataTree& representation_state = state_->representation_state;
  Matrix vectors{sample.entries.size(), vectoriser.count_features(representation_state)};
  vectors.values.resize(vectors.row_count * vectors.column_count);
  state_->stages.for_each_output(
      context, sample, FittedPipeline::Phases::all, [&](size_t index, const Item& item) {
        const DoubleVector row =
            vectoriser.get_transformer().transform(item, representation_state).to_vector();
        if (row.size() != vectors.column_count)
          throw std::logic_error("the representation's vector length depends on the item");
        std::ranges::copy(row, vectors.values.data() + index * vectors.column_count);
      });
  return vectors;
}

DoubleVector FittedTransformer::vectorise_item(Item item, const std::string& id) const {
  const RepresentationTransformer& transformer = state_->get_vectoriser().get_transformer();
  get_pipeline().run_all(item, id, get_pipeline_state());
  return run_with_error_context(
      [&] { return "item '" + id + "'"; },
      [&] { return transformer.transform(item, state_->representation_state).to_vector(); });
}

const DataTree& FittedTransformer::get_input_schema() const { return state_->input_schema; }

const ConfigNode& FittedTransformer::get_config() const { return state_->stages.config; }

const Pipeline& FittedTransformer::get_pipeline() const { return *state_->stages.pipeline; }

const DataTree& FittedTransformer::get_pipeline_state() const { return state_->stages.state; }

const Channels& FittedTransformer::get_input_channels() const {
  return state_->stages.input_channels;
}

const Channels& FittedTransformer::get_output_channels() const {
  return state_->stages.pipeline->get_output_channels();
}

Channels FittedTransformer::get_diagram_channels() const {
  Channels channels;
  for (const auto& diagram : state_->stages.pipeline->get_stored_diagrams())
    channels.push_back(diagram.channel);
  return channels;
}

StringVector FittedTransformer::get_feature_names() const {
  if (!state_->vectoriser) return {};
  return state_->vectoriser->make_feature_names(state_->representation_state);
}

DataTree FittedTransformer::to_tree() const {
  DataTree tree = state_->stages.to_tree(transformer_tree_type);
  if (state_->vectoriser) tree.groups["representation"] = state_->representation_state;
  tree.groups["reading"] = state_->input_schema;
  return tree;
}

}  // namespace ballast
