#include <ballast/analysis/declarations.hpp>
#include <ballast/analysis/region_features.hpp>
#include <ballast/api/region_masses.hpp>
#include <ballast/api/unsupervised_problem.hpp>
#include <ballast/core/error.hpp>
#include <ballast/core/string_utils.hpp>
#include <ballast/estimators/models/region_options.hpp>

namespace ballast {
namespace {

constexpr const char* region_masses_tree_type = "region_masses";
// The fraction of the progress of `fit_transform` that is assigned to the pipeline.
constexpr double masses_pipeline_fraction = 0.7;

Options declare_region_masses_options() {
  Options options;
  for (const char* name :
       {"boxes", "balls", "half_spaces", "filters", "excess", "categories", "category_axes"})
    options.push_back(get_analysis_option("region_test", name));
  return options;
}

}  // namespace

struct RegionMasses::State {
  FittedPipeline stages;
  CandidateRegions region_set;
  MassEvaluator evaluator;

  State(FittedPipeline fitted_stages, CandidateRegions fitted_regions)
      : stages(std::move(fitted_stages)),
        region_set(std::move(fitted_regions)),
        evaluator(region_set.space, region_set.regions) {}

  // Returns the state with the items after the pipeline.
  static FitResult<std::shared_ptr<const State>, FittedItems> fit(
      const Context& context, const Sample& sample, const RegionMassesOptions& options) {
    const UnsupervisedProblem problem(context.communicator, sample, options.mass, options.seed,
                                      {{"pipeline", options.pipeline},
                                       {"boxes", format_option(options.boxes)},
                                       {"half_spaces", format_option(options.half_spaces)},
                                       {"filters", format_option(options.filters)},
                                       {"excess", format_option(options.excess)},
                                       {"categories", options.categories},
                                       {"category_axes", options.category_axes},
                                       {"balls", format_option(options.balls)}},
                                      declare_region_masses_options());
    context.communicator.run_and_sync_errors([&] {
      // Rejects filters and category axes that the channels do not support.
      std::ignore =
          parse_half_space_options(problem.config, problem.pipeline->get_output_channels(), {});
    });
    FittedItems fitted = problem.compute_items(context);
    CandidateRegions proposed =
        propose_regions(fitted.items, parse_region_counts(problem.config), Seed(options.seed));
    std::shared_ptr<const State> state;
    context.communicator.run_and_sync_errors([&] {
      state = std::make_shared<State>(FittedPipeline::from_problem(problem, fitted.pipeline_state),
                                      std::move(proposed));
    });
    return {state, std::move(fitted)};
  }
};

RegionMasses RegionMasses::fit(const Context& context, const Sample& sample,
                               const RegionMassesOptions& options) {
  const ExecutionScope scope = context.make_scope();
  return RegionMasses(State::fit(context, sample, options).transformer);
}

FitResult<RegionMasses, Matrix> RegionMasses::fit_transform(const Context& context,
                                                            const Sample& sample,
                                                            const RegionMassesOptions& options) {
  const ExecutionScope scope = context.make_scope();
  const auto [state, fitted] =
      State::fit(context.make_phase(0, masses_pipeline_fraction), sample, options);
  DistributedMatrix masses =
      compute_mass_matrix(fitted.items, state->evaluator,
                          context.make_phase(masses_pipeline_fraction, 1).make_progress_callback());
  return {RegionMasses(state), std::move(masses.local_block)};
}

RegionMasses RegionMasses::from_tree(const DataTree& tree) {
  FittedPipeline stages =
      FittedPipeline::from_tree(tree, region_masses_tree_type, declare_region_masses_options());
  CandidateRegions region_set{deserialise_region_space(tree.get_group("channels"))};
  const Channels& channels = region_set.space.channels;
  if (channels != stages.pipeline->get_output_channels()) {
    throw InputError("corrupt {}: the regions' channels ({}) differ from the pipeline's ({})",
                     region_masses_tree_type, join(get_channel_names(channels)),
                     join(get_channel_names(stages.pipeline->get_output_channels())));
  }
  region_set.regions = deserialise_regions(tree.get_group("regions"), channels);
  return RegionMasses(std::make_shared<State>(std::move(stages), std::move(region_set)));
}

Matrix RegionMasses::transform(const Context& context, const Sample& sample) const {
  Matrix masses{sample.entries.size(), state_->evaluator.size()};
  masses.values.resize(masses.row_count * masses.column_count);
  state_->stages.for_each_output(
      context, sample, FittedPipeline::Phases::all, [&](size_t index, const Item& item) {
        std::ranges::copy(state_->evaluator.evaluate(item),
                          masses.values.data() + index * masses.column_count);
      });
  return masses;
}

const Channels& RegionMasses::get_input_channels() const { return state_->stages.input_channels; }

std::vector<RegionDescription> RegionMasses::get_regions() const {
  return describe_regions(state_->region_set, *state_->stages.pipeline, state_->stages.state);
}

StringVector RegionMasses::get_feature_names() const {
  StringVector names;
  std::map<std::string, size_t> counts;
  for (const RegionDescription& region : get_regions()) {
    const size_t count = ++counts[region.text];
    names.push_back(count == 1 ? region.text : fmt::format("{} #{}", region.text, count));
  }
  return names;
}

DataTree RegionMasses::to_tree() const {
  DataTree tree = state_->stages.to_tree(region_masses_tree_type);
  tree.groups["channels"] = ballast::to_tree(state_->region_set.space);
  tree.groups["regions"] = ballast::to_tree(state_->region_set.regions);
  return tree;
}

}  // namespace ballast
