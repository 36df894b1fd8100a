#include <ballast/estimators/models/model_types.hpp>
#include <ballast/estimators/models/representation_model.hpp>
#include <ballast/learning/logged_jobs.hpp>
#include <ballast/learning/svm.hpp>

namespace ballast {
namespace {

Estimator make_svm_estimator(const ConfigNode& config, const Channels& channels,
                             const StringVector& class_names) {
  require_classification(config, class_names);
  require_libsvm();
  const RepresentationTransformer transformer =
      make_model_transformer(config["representation"], channels);
  SvmOptions options{transformer.parse_kernel_type(config["kernel"]), config["widths"].as_doubles(),
                     config["costs"].as_doubles(), config["folds"].as_size()};
  const bool is_linear = options.kernel_type == Kernel::Type::linear;
  // The width of a linear kernel is redundant with the cost.
  if (is_linear) options.widths = {1};
  const auto fit_classifier = [=](const TrainingSet& training_set, const DataTree& state) {
    const Communicator& communicator = training_set.items.communicator;
    const auto representations = transformer.transform_items(training_set.items, state);
    const ProgressCallback on_pairwise_progress =
        scale_progress(training_set.on_progress, 0, encoding_time_fraction);
    const DistributedMatrix pairwise_matrix = run_pairwise_computation<AnyRepresentation>(
        communicator, representations, nullptr,
        [&](const AnyRepresentation& a, const AnyRepresentation& b) {
          return is_linear ? a.scalar_product(b) : a.distance(b, transformer.p);
        },
        [&](const PairwiseComputation& computation) {
          return compute_logged_matrix(computation, communicator, training_set.replay_log,
                                       on_pairwise_progress);
        });
    const SvmModel svm =
        fit_svm(training_set.make_phase(encoding_time_fraction, 1), pairwise_matrix, options);
    DataTree tree = svm.decision_function.save();
    tree.attributes = {
        {"kernel", Kernel::get_type_names()[static_cast<size_t>(options.kernel_type)]},
        {"width", svm.kernel.width},
        {"cost", svm.cost}};
    tree.groups["supports"] = to_tree(select_items(training_set.items, svm.support_indices));
    return tree;
  };
  return make_representation_estimator(
      config, transformer, fit_classifier, [=](const DatasetSize& training_size) {
        const MemoryEstimate fit_memory =
            transformer.estimate_pairwise_memory(training_size, training_size) +
            estimate_svm_memory(training_size, options);
        // After the fit, every item may be a support vector, held three times as points (stored and
        // copied for saving) and once as a representation.
        const size_t model_bytes = 3 * training_size.compute_total_bytes() +
                                   transformer.estimate_representation_bytes(training_size);
        return MemoryEstimate{fit_memory.distributed_bytes,
                              std::max(fit_memory.replicated_bytes, model_bytes)};
      });
}

RepresentationClassifier load_svm(const StoredClassifier& stored) {
  const size_t class_count = stored.class_count;
  stored.require_compatible(class_count >= 2 &&
                            (stored.transformer.capabilities.has_scalar_product ||
                             stored.tree.get_string("kernel") != "linear"));
  auto items = deserialise_items(stored.tree.get_group("supports"), stored.channels);
  const size_t support_count = items.size();
  const Sequence<AnyRepresentation> representations{
      support_count, stored.transformer.make_batch_accessor(0, std::move(items), stored.state)};
  const Kernel kernel{Kernel::parse_type(stored.tree.get_string("kernel")),
                      stored.tree.get_double("width")};
  return {[kernel, class_count, p = stored.transformer.p,
           supports = representations.make_elements({0, support_count}),
           decision_function =
               LinearDecisionFunction::load(stored.tree, class_count * (class_count - 1) / 2)](
              const AnyRepresentation& representation, bool /*is_staged*/) {
    DoubleVector kernel_values;
    for (const AnyRepresentation& support : supports) {
      kernel_values.push_back(kernel(kernel.type == Kernel::Type::linear
                                         ? representation.scalar_product(support)
                                         : representation.distance(support, p)));
    }
    return make_argmax_prediction(
        compute_one_versus_one_scores(decision_function(kernel_values), class_count));
  }};
}

}  // namespace

ModelType make_svm_type() {
  using namespace accepts;
  return {
      {"svm",
       "A one-versus-one support vector machine on any representation. The model stores its "
       "support vectors as items. Requires LIBSVM.",
       {make_representation_option("sliced_wasserstein"),
        {"kernel", or_keyword(one_of(Kernel::get_type_names()), "auto"), "auto",
         "The scalar product (linear), exp(-(d/width)^2/2) (gaussian) or exp(-d/width) "
         "(laplacian). auto selects gaussian if the distance d is induced by a scalar product, and "
         "laplacian otherwise."},
        {"widths", set_of(number(1e-9, 1e9)), "[4, 1, 0.25]",
         "Candidate kernel widths, as multiples of the median distance between training items."},
        {"costs", set_of(number(1e-9, 1e9)), "[1, 10, 100, 1000]",
         "Candidate values of the inverse regularisation strength, C."},
        {"folds", integer(2, 100), "3",
         "The number of folds of the inner cross-validation that selects the width and the cost. "
         "Unlike 'select', it computes the distances once."}}},
      make_svm_estimator,
      {make_representation_loader("svm", load_svm)}};
}

}  // namespace ballast
