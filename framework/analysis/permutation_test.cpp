#include <ballast/analysis/permutation_test.hpp>
#include <ballast/statistics/residual_tests.hpp>

namespace ballast {
namespace {

std::string get_statistic_name(const PermutationTestSettings& settings) {
  if (settings.is_adjusted)
    return settings.transformer.is_euclidean() ? "partial R^2" : "partial R^2 of energy";
  if (!settings.is_association())
    return settings.transformer.capabilities.has_average ? "distance between means" : "energy";
  return settings.transformer.is_euclidean() ? "root of HSIC" : "squared distance covariance";
}

TestResult test_adjusted_representations(const Communicator& communicator,
                                         const ResidualModel& model,
                                         const RepresentationTransformer& transformer,
                                         const Sequence<AnyRepresentation>& objects,
                                         const ProgressCallback& on_progress) {
  const ProgressCallback on_matrix_progress = scale_progress(on_progress, 0, 0.5);
  const ProgressCallback on_test_progress = scale_progress(on_progress, 0.5, 1);
  if (transformer.is_euclidean()) {
    return test_residual_means(
        model,
        compute_gram_matrix<AnyRepresentation>(communicator, objects, nullptr, on_matrix_progress),
        on_test_progress);
  }
  return test_residual_energy(
      model,
      compute_distance_matrix<AnyRepresentation>(communicator, objects, transformer.p, nullptr,
                                                 on_matrix_progress),
      on_test_progress);
}

}  // namespace

PermutationTestSettings::PermutationTestSettings(const ConfigNode& config, const Dataset& dataset,
                                                 const Pipeline& pipeline)
    : LabelTestSettings(config, dataset.items),
      transformer(get_representation_types().make(config["representation"],
                                                  pipeline.get_output_channels())) {
  // An association test and an adjusted test compute no class means, so they always need the
  // pairwise matrix.
  transformer.configure_for_permutation_test(
      is_association() || is_adjusted ? 0 : labels.labelled_items.size());
}

PermutationTestOutput run_permutation_test(const Context& context, const ItemSource& source,
                                           const Pipeline& pipeline,
                                           const PermutationTestSettings& settings) {
  const ExecutionScope scope = context.make_scope();
  TestItems tested =
      load_test_items(context.make_phase(0, item_loading_fraction), source, pipeline, settings);
  const RepresentationTransformer& transformer = settings.transformer;
  DataTree state = transformer.fit(tested.fitted.items, settings.seed.with("representation"));
  const auto objects = transformer.transform_items(tested.fitted.items, state);
  const ProgressCallback on_progress =
      context.make_phase(item_loading_fraction, 1).make_progress_callback();
  TestResult result =
      tested.residual_model
          ? test_adjusted_representations(context.communicator, *tested.residual_model, transformer,
                                          objects, on_progress)
          : permutation_test(context.communicator, *tested.relabellings, objects, transformer.p,
                             transformer.capabilities, on_progress);
  return {{std::move(result), get_statistic_name(settings), std::move(tested.sample),
           tested.design.description},
          std::move(tested.fitted.pipeline_state),
          std::move(state)};
}

}  // namespace ballast
