#include <ballast/core/error.hpp>
#include <ballast/estimators/models/models.hpp>

#include "estimators/labelled_data.hpp"

#include <cstdlib>
#include <future>
#include <set>

using namespace ballast;
using namespace ballast::testing;

namespace {

// At least one small config of each model type.
const StringVector example_models{
    "{type: trees, boxes: 50, rounds: 10, early_stopping: false}",
    "{type: trees, representation: longest_bars, rounds: 10, columns: 1, early_stopping: false}",
    "{type: sparse, boxes: 50}",
    "{type: ensemble, boxes: 50, forest_trees: 10}",
    "{type: ridge, boxes: 50}",
    "{type: ridge, boxes: 50, kernel: laplacian, max_exact_items: 0, landmarks: 10}",
    "{type: bba, rounds: 2, centre_count: 5}",
    "{type: smooth, rounds: 2, restarts: 3, steps: 10}",
    "{type: logistic, representation: longest_bars, penalty: l1}",
    "{type: svm, representation: longest_bars}",
    "{type: nearest_mean, representation: longest_bars}",
};

LabelledData generate_separable_diagrams() {
  return {make_diagram_channel("H1", ""), 20, 1, [](size_t index, Random& random) {
            return counting_measure(
                2, {random.uniform(0, 0.1), random.uniform(1, 1.2) + (index % 2 == 0 ? 0 : 1)});
          }};
}

ConfigNode resolve_model_yaml(const std::string& yaml) {
  return resolve_yaml(yaml, get_model_types().make_value_type());
}

Estimator make_example_estimator(const std::string& yaml) {
  return get_model_types().make(resolve_model_yaml(yaml), Channels{make_diagram_channel("H1", "")},
                                StringVector{"a", "b"});
}

// Omits the models whose optional library this build lacks.
StringVector list_available_models() {
  StringVector models;
  for (const std::string& yaml : example_models) {
    try {
      make_example_estimator(yaml);
      models.push_back(yaml);
    } catch (const InputError& error) {
      check_contains(error.what(), {"which this build lacks"});
    }
  }
  return models;
}

DataTree fit_on_one_rank(const LabelledData& data, const std::string& yaml) {
  TrainingSet training_set{{Communicator(), {data.channel}}, data.targets, 2, Seed(3)};
  for (const Item& item : data.items) training_set.items.local_items.push_back(&item);
  return make_example_estimator(yaml).fit(training_set)->save();
}

}  // namespace

BOOST_AUTO_TEST_SUITE(model_types)

BOOST_AUTO_TEST_CASE(every_model_type_has_example) {
  std::set<std::string> names;
  for (const std::string& yaml : example_models)
    names.insert(resolve_model_yaml(yaml)["type"].as_string());
  BOOST_TEST(names.size() == get_model_types().get_declarations().size());
}

BOOST_AUTO_TEST_CASE(every_model_separates_classes) {
  const LabelledData data = generate_separable_diagrams();
  for (const std::string& yaml : list_available_models())
    BOOST_TEST(data.compute_accuracy(data.fit_model(yaml)) == 1, yaml);
}

BOOST_AUTO_TEST_CASE(load_predictor_restores_scores_of_every_model) {
  const LabelledData data = generate_separable_diagrams();
  for (const std::string& yaml : list_available_models()) {
    const auto predictor = data.fit_model(yaml).predictor;
    const auto loaded = load_predictor(predictor->save());
    for (const Item& item : data.items)
      BOOST_TEST(loaded->predict(item, false).scores == predictor->predict(item, false).scores,
                 yaml);
  }
}

BOOST_AUTO_TEST_CASE(load_predictor_rejects_unknown_method) {
  DataTree tree = fit_on_one_rank(generate_separable_diagrams(), "nearest_mean");
  tree.attributes["method"] = "perceptron";
  check_throws_input_error([&] { load_predictor(tree); }, {"unknown model kind", "'perceptron'"});
}

BOOST_AUTO_TEST_CASE(concurrent_fits_equal_serial_fit) {
  const LabelledData data = generate_separable_diagrams();
  for (const std::string& yaml : list_available_models()) {
    const auto fit = [&] { return fit_on_one_rank(data, yaml); };
    const DataTree expected = fit();
    auto other_fit = std::async(std::launch::async, fit);
    BOOST_TEST((fit() == expected), yaml);
    BOOST_TEST((other_fit.get() == expected), yaml);
  }
}

// NOLINTBEGIN(cert-msc30-c,cert-msc50-cpp,cert-msc32-c,cert-msc51-cpp,concurrency-mt-unsafe)
BOOST_AUTO_TEST_CASE(fit_preserves_rand_state) {
  const LabelledData data = generate_separable_diagrams();
  std::srand(5);
  const int expected = std::rand();
  for (const std::string& yaml : list_available_models()) {
    std::srand(5);
    fit_on_one_rank(data, yaml);
    BOOST_TEST(std::rand() == expected, yaml);
  }
}
// NOLINTEND(cert-msc30-c,cert-msc50-cpp,cert-msc32-c,cert-msc51-cpp,concurrency-mt-unsafe)

// `select` scores several round counts from one fit only if the estimator claims this property.
BOOST_AUTO_TEST_CASE(staged_prediction_is_claimed_only_if_shorter_fit_is_prefix) {
  const LabelledData data(make_diagram_channel("H1", ""), 30, 2, [](size_t, Random& random) {
    return counting_measure(2, {random.uniform(), random.uniform(1, 2)});
  });
  for (const std::string options : {"type: bba, centre_count: 5", "type: smooth, steps: 5",
                                    "type: trees, method: blend, boxes: 50"}) {
    const std::string short_yaml = "{rounds: 2, " + options + "}";
    const auto short_fit = data.fit_model(short_yaml).predictor;
    const auto long_fit = data.fit_model("{rounds: 12, " + options + "}").predictor;
    const bool is_prefix = std::ranges::all_of(data.items, [&](const Item& item) {
      return long_fit->predict(item, true).staged_values.at(1) ==
             short_fit->predict(item, false).value;
    });
    BOOST_TEST(make_example_estimator(short_yaml).supports_staged_prediction == is_prefix, options);
  }
}

BOOST_AUTO_TEST_CASE(vector_trees_support_item_weights) {
  BOOST_TEST(make_example_estimator("{type: trees, representation: image}").supports_item_weights);
}

BOOST_AUTO_TEST_SUITE_END()
