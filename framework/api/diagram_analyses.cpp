#include <ballast/analysis/declarations.hpp>
#include <ballast/analysis/diagram_bands.hpp>
#include <ballast/analysis/frechet_means.hpp>
#include <ballast/api/diagram_analyses.hpp>
#include <ballast/api/unsupervised_problem.hpp>

namespace ballast {

FrechetMeans compute_frechet_means(const Context& context, const Sample& sample,
                                   const FrechetOptions& options) {
  const ExecutionScope scope = context.make_scope();
  const UnsupervisedProblem problem(context.communicator, sample, options.mass, options.seed,
                                    {{"pipeline", options.pipeline},
                                     {"restarts", options.restarts},
                                     {"label_type", options.label_type}},
                                    get_analysis_declaration("frechet_mean").options);
  const auto settings = make_settings<FrechetSettings>(
      context, problem.config, problem.source.get_dataset(), *problem.pipeline);
  FrechetMeans means = run_frechet_mean(context, problem.source, *problem.pipeline, *settings);
  context.report_progress(1);
  return means;
}

DiagramBands compute_diagram_bands(const Context& context, const Sample& sample,
                                   const BandOptions& options) {
  const ExecutionScope scope = context.make_scope();
  const UnsupervisedProblem problem(context.communicator, sample, options.mass, options.seed,
                                    {{"pipeline", options.pipeline},
                                     {"confidence", format_option(options.confidence)},
                                     {"resamples", format_option(options.resamples)},
                                     {"method", options.method}},
                                    get_analysis_declaration("confidence_band").options);
  const auto settings = make_settings<BandSettings>(
      context, problem.config, problem.source.get_dataset(), *problem.pipeline);
  DiagramBands bands = run_confidence_band(context, problem.source, *problem.pipeline, *settings);
  context.report_progress(1);
  return bands;
}

}  // namespace ballast
