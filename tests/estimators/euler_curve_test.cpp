#include <ballast/estimators/models/models.hpp>
#include <ballast/estimators/representations/representation_transformer.hpp>

#include "estimators/labelled_data.hpp"

using namespace ballast;
using namespace ballast::testing;

namespace {

Channels get_output_channels(const Channel& input, const std::string& stages) {
  return Pipeline(resolve_yaml(stages, make_stage_list_type()), {input}, Seed(1))
      .get_output_channels();
}

// Returns the Euler curve at 0.5 of an item that has the single bar (0, 1) in each of `channels`.
double compute_euler_value(const Channels& channels) {
  Item item;
  for (const Channel& channel : channels) item.set(channel.name, counting_measure(2, {0, 1}));
  const RepresentationTransformer transformer = get_representation_types().make(
      resolve_yaml("{type: euler_curve, nodes: 3}", get_representation_types().make_value_type()),
      channels);
  return transformer.transform(item, {.arrays = {{"range", {DoubleVector{0, 1}}}}}).to_vector()[1];
}

}  // namespace

BOOST_AUTO_TEST_SUITE(euler_curve_signs)

BOOST_AUTO_TEST_CASE(euler_curve_sign_ignores_diffusion_time_in_channel_name) {
  const Channel graph{"graph", Kind::graph};
  BOOST_TEST(compute_euler_value(get_output_channels(
                 graph, "[{type: graph_persistence, times: [2, 5], parts: [Ord0]}]")) == 2);
  BOOST_TEST(compute_euler_value(get_output_channels(
                 graph, "[{type: graph_persistence, times: [2, 4], parts: [Ext1]}]")) == -2);
}

BOOST_AUTO_TEST_CASE(merge_keeps_homology_dimension_only_if_common) {
  const Channel cloud{"points", Kind::cloud, {"x", "y"}};
  BOOST_TEST(
      compute_euler_value(get_output_channels(
          cloud, "[{type: cech, dimensions: [1]}, birth_persistence, {type: merge, into: H2}]")) ==
      -1);
  check_throws_input_error(
      [&] { compute_euler_value(get_output_channels(cloud, "[cech, merge]")); },
      {"homology dimension of channel 'diagram'"});
}

BOOST_AUTO_TEST_CASE(euler_curve_infers_sign_from_name_without_stored_dimension) {
  const auto generate = [](size_t index, Random& random) {
    return Measure{2, {0, random.uniform(1, 2)}, {index % 2 == 0 ? 1.0 : 5.0}};
  };
  LabelledData data(make_diagram_channel("Ord0_t5", ""), 10, 1, generate);
  data.channel.homology_dimension = 5;
  const Model model = data.fit_model("{type: nearest_mean, representation: euler_curve}");
  DataTree tree = model.predictor->save();
  BOOST_TEST(tree.groups["channels"].groups["0"].attributes.erase("homology_dimension") == 1U);
  BOOST_TEST(load_predictor(tree)->predict(data.items[1], false).scores ==
             model.predictor->predict(data.items[1], false).scores);
}

BOOST_AUTO_TEST_SUITE_END()
