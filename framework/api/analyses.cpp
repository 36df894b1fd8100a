#include <ballast/analysis/distances.hpp>
#include <ballast/analysis/permutation_test.hpp>
#include <ballast/analysis/region_test.hpp>
#include <ballast/analysis/vectors.hpp>
#include <ballast/api/analyses.hpp>
#include <ballast/api/gating_ml.hpp>
#include <ballast/api/unsupervised_problem.hpp>
#include <ballast/core/error.hpp>
#include <ballast/statistics/column_tests.hpp>

namespace ballast {
namespace {

UnsupervisedProblem make_distance_problem(const Context& context, const Sample& sample,
                                          const DistanceOptions& options) {
  return {context.communicator,
          sample,
          options.mass,
          options.seed,
          {{"pipeline", options.pipeline},
           {"distance", options.distance},
           {"kernel", options.kernel},
           {"width", options.width}},
          get_analysis_declaration("distances").options};
}

}  // namespace

PermutationTestResult permutation_test(const Context& context, const Sample& sample,
                                       const TestOptions& options) {
  const ExecutionScope scope = context.make_scope();
  const UnsupervisedProblem problem(context.communicator, sample, options.mass, options.seed,
                                    {{"pipeline", options.pipeline},
                                     {"representation", options.representation},
                                     {"permutations", std::to_string(options.permutations)},
                                     {"label_type", options.label_type}},
                                    get_analysis_declaration("permutation_test").options);
  const auto settings = make_settings<PermutationTestSettings>(
      context, problem.config, problem.source.get_dataset(), *problem.pipeline);
  PermutationTestOutput output =
      run_permutation_test(context, problem.source, *problem.pipeline, *settings);
  context.report_progress(1);
  return std::move(output.result);
}

RegionTestResult region_test(const Context& context, const Sample& sample,
                             const RegionTestOptions& options) {
  const ExecutionScope scope = context.make_scope();
  const UnsupervisedProblem problem(context.communicator, sample, options.mass, options.seed,
                                    {{"pipeline", options.pipeline},
                                     {"boxes", format_option(options.boxes)},
                                     {"half_spaces", format_option(options.half_spaces)},
                                     {"filters", format_option(options.filters)},
                                     {"excess", format_option(options.excess)},
                                     {"categories", options.categories},
                                     {"category_axes", options.category_axes},
                                     {"balls", format_option(options.balls)},
                                     {"search", format_option(options.search)},
                                     {"level", format_option(options.level)},
                                     {"permutations", std::to_string(options.permutations)},
                                     {"label_type", options.label_type}},
                                    get_analysis_declaration("region_test").options);
  const auto settings =
      make_settings<RegionTestSettings>(context, problem.config, problem.source.get_dataset());
  RegionTestOutput output = run_region_test(context, problem.source, *problem.pipeline, *settings);
  output.result.regions =
      describe_regions(output.region_set, *problem.pipeline, output.fitted.pipeline_state);
  const Dataset& dataset = problem.source.get_dataset();
  const GateFormatter formatter(problem.config["pipeline"], *problem.pipeline,
                                output.fitted.pipeline_state, dataset.channels,
                                dataset.input_schema);
  for (RegionTestResult& result = output.result;
       const size_t r : rank_by_significance(result.p_values, result.statistics))
    result.gates.push_back(formatter.format_gate(result.regions[r], result.gates.size() + 1));
  context.report_progress(1);
  return std::move(output.result);
}

DistanceResult compute_distances(const Context& context, const Sample& sample,
                                 const DistanceOptions& options, const Sample* against) {
  const ExecutionScope scope = context.make_scope();
  const UnsupervisedProblem problem = make_distance_problem(context, sample, options);
  const auto settings = make_settings<DistanceSettings>(context, problem.config, *problem.pipeline);
  const size_t against_rank_count = context.communicator.all_reduce_sum(against != nullptr ? 1 : 0);
  if (against_rank_count > 0 && std::cmp_less(against_rank_count, context.communicator.size()))
    throw InputError("'against' must be set on all ranks or on none; it may have no local entries");
  std::unique_ptr<UnsupervisedProblem> against_problem;
  std::optional<AgainstItems> against_items;
  if (against != nullptr) {
    run_with_error_context([] { return "against"; },
                           [&] {
                             against_problem = std::make_unique<UnsupervisedProblem>(
                                 make_distance_problem(context, *against, options));
                           });
    against_items = {&against_problem->source, against_problem->pipeline.get()};
    context.communicator.run_and_sync_errors([&] {
      check_against_channels({.location = problem.config.location, .key = "against"},
                             *problem.pipeline, *against_problem->pipeline);
    });
  }
  DistanceResult result;
  const auto keep_matrix = [&](const std::string& name, DistributedMatrix& matrix,
                               bool is_last_use) {
    Matrix& destination = name == "gram" ? result.gram.emplace() : result.distances;
    context.communicator.run_and_sync_errors([&] {
      destination = is_last_use ? std::move(matrix.local_block) : Matrix(matrix.local_block);
    });
  };
  const DistanceOutput output = run_distances(context, problem.source, *problem.pipeline, *settings,
                                              against_items, keep_matrix);
  result.width = output.kernel_width;
  result.mean_distance = output.mean_distance;
  context.report_progress(1);
  return result;
}

ClassMeans compute_class_means(const Context& context, const Sample& sample,
                               const ClassMeansOptions& options) {
  const ExecutionScope scope = context.make_scope();
  const UnsupervisedProblem problem(context.communicator, sample, options.mass, options.seed,
                                    {{"pipeline", options.pipeline},
                                     {"representation", options.representation},
                                     {"confidence", format_option(options.confidence)},
                                     {"resamples", format_option(options.resamples)},
                                     {"label_type", options.label_type}},
                                    get_analysis_declaration("represent").options);
  const auto settings = make_settings<RepresentSettings>(
      context, problem.config, problem.source.get_dataset(), *problem.pipeline);
  RepresentOutput output = run_represent(context, problem.source, *problem.pipeline, *settings);
  context.report_progress(1);
  return std::move(output.class_means);
}

}  // namespace ballast
