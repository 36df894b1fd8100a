#include "api/samples.hpp"
#include "support/support.hpp"

using namespace ballast;
using namespace ballast::testing;

namespace {

// Fits to 24 items from `make_value(index)`, and checks the predicted labels of 10 others.
template <class MakeValue>
void check_classifies_new_items(const Sample& empty_sample, const std::string& pipeline,
                                const MakeValue& make_value) {
  Sample training_sample = empty_sample;
  Sample test_sample = empty_sample;
  for (size_t i = 0; i < 24; ++i) training_sample.add(make_value(i), get_parity_label(i));
  for (size_t i = 24; i < 34; ++i) test_sample.add(make_value(i));
  const std::vector<Answer> answers =
      FittedModel::fit({}, training_sample, {pipeline, small_trees}).predict({}, test_sample);
  BOOST_REQUIRE(answers.size() == 10);
  for (size_t i = 0; i < answers.size(); ++i) BOOST_TEST(answers[i].label == get_parity_label(i));
}

// Returns a cloud whose first coordinate is near 0 or 10 by class, and whose second is noise.
Measure make_shifted_cloud(size_t index) {
  Random random = make_item_random(index);
  Measure cloud{2};
  while (cloud.size() < 10)
    cloud.add({random.uniform() + (index % 2 == 0 ? 0 : 10), random.uniform()});
  return cloud;
}

struct NamedAxesFixture {
  static Sample make_sample(const StringVector& axes) {
    Sample sample{.channels = {{"cells", Kind::cloud, axes}}};
    for (size_t i = 0; i < 24; ++i) sample.add(make_shifted_cloud(i), get_parity_label(i));
    return sample;
  }

  Sample sample = make_sample({"CD3", "CD4"});
  FittedModel model = FittedModel::fit({}, sample, {.model = small_trees});
};

}  // namespace

BOOST_AUTO_TEST_CASE(sample_accepts_clouds) {
  check_classifies_new_items({}, "[{type: cech, dimensions: [1]}]", make_ring);
}

BOOST_AUTO_TEST_CASE(sample_accepts_diagrams_with_infinite_bars) {
  check_classifies_new_items({Kind::diagram}, "", [](size_t index) {
    const double death = make_item_random(index).uniform(0, 0.1) + (index % 2 == 0 ? 1 : 5);
    return counting_measure(2, {0, death, 0, infinity});
  });
}

BOOST_AUTO_TEST_CASE(sample_accepts_series) {
  // Both classes have the same values, in different orders.
  check_classifies_new_items({Kind::series}, "[{type: steps, differences: [1]}]", [](size_t index) {
    Random random = make_item_random(index);
    Measure series{1};
    for (size_t step = 0; step < 20; ++step) {
      const bool is_high = index % 2 == 0 ? step % 2 == 0 : step < 10;
      series.add({random.uniform(0, 0.1) + (is_high ? 1 : 0)});
    }
    return series;
  });
}

BOOST_AUTO_TEST_CASE(sample_accepts_graphs) {
  check_classifies_new_items({}, "[{type: graph_persistence, function: degree}]", [](size_t index) {
    const auto vertex_count = static_cast<Vertex>(8 + index % 3);
    std::vector<Edge> edges;  // a path or a star
    for (Vertex v = 1; v < vertex_count; ++v) edges.push_back({index % 2 == 0 ? v - 1 : 0, v});
    return Graph(vertex_count, edges);
  });
}

BOOST_AUTO_TEST_CASE(sample_accepts_images) {
  check_classifies_new_items({}, "[cubical]", [](size_t index) {
    Random random = make_item_random(index);
    Image image{{6, 6}};
    while (image.values.size() < 36)
      image.values.push_back(random.uniform() + (index % 2 == 0 ? 0 : 5));
    return image;
  });
}

BOOST_AUTO_TEST_CASE(sample_accepts_distance_matrices) {
  check_classifies_new_items({}, "[rips]", [](size_t index) {
    const Measure ring = make_ring(index);
    DistanceMatrix matrix{ring.size()};
    for (size_t i = 0; i < ring.size(); ++i) {
      for (size_t j = 0; j < i; ++j) {
        matrix.lower_triangle.push_back(std::hypot(ring.get_point(i)[0] - ring.get_point(j)[0],
                                                   ring.get_point(i)[1] - ring.get_point(j)[1]));
      }
    }
    return matrix;
  });
}

BOOST_AUTO_TEST_CASE(sample_accepts_several_channels) {
  const Channels channels{{"constant", Kind::cloud, {"t"}}, {"signal", Kind::cloud, {"x", "y"}}};
  check_classifies_new_items({.channels = channels}, "", [](size_t index) {
    return Item{{{"constant", counting_measure(1, {0, 1})}, {"signal", make_shifted_cloud(index)}}};
  });
}

BOOST_FIXTURE_TEST_CASE(sample_axis_names_are_available_to_stages, NamedAxesFixture) {
  check_classifies_new_items({.channels = sample.channels}, "[{type: columns, pick: [CD3]}]",
                             make_shifted_cloud);
}

BOOST_FIXTURE_TEST_CASE(sample_axes_are_reordered_by_name, NamedAxesFixture) {
  Sample swapped_sample{.channels = {{"cells", Kind::cloud, {"CD4", "CD3"}}}};
  for (const Sample::Entry& entry : sample.entries)
    swapped_sample.add(project(entry.measure, std::vector<size_t>{1, 0}));
  const std::vector<Answer> expected = model.predict({}, sample);
  const std::vector<Answer> actual = model.predict({}, swapped_sample);
  BOOST_TEST(expected[0].scores != expected[1].scores);
  for (size_t i = 0; i < expected.size(); ++i)
    BOOST_TEST(actual.at(i).scores == expected[i].scores);
}

BOOST_FIXTURE_TEST_CASE(sample_with_other_axis_names_is_rejected, NamedAxesFixture) {
  check_throws_input_error([&] { std::ignore = model.predict({}, make_sample({"CD3", "CD8"})); },
                           {"channel 'cells'", "expected the axes CD3, CD4, got CD3, CD8"});
}

BOOST_FIXTURE_TEST_CASE(sample_of_other_kind_is_rejected, NamedAxesFixture) {
  sample.channels[0].kind = Kind::series;
  check_throws_input_error([&] { std::ignore = model.predict({}, sample); },
                           {"channel 'cells' of kind cloud"});
}
