#pragma once

#include <ballast/config/yaml.hpp>
#include <ballast/pipeline/stages/stages.hpp>

#include "topology/checks.hpp"

namespace ballast::testing {

// One item and the description of its channels.
struct StageFixture {
  ChannelFlow flow{{}};
  Item item;

  StageFixture with_channel(const Channel& channel, Item::Value value) && {
    flow.add({}, channel);
    item.set(channel.name, std::move(value));
    return *this;
  }

  // Applies `stages`, a comma-separated YAML list, and checks that the item matches the declared
  // channels.
  [[nodiscard]] StageFixture run_stages(const std::string& stages, Seed seed = Seed(1)) const {
    StageFixture result = *this;
    for (const ConfigNode& stage_config : parse_yaml("[" + stages + "]", "test.yaml").children) {
      const Stage stage =
          get_stage_types().make(get_stage_types().resolve(stage_config), result.flow);
      std::get<ItemStage>(stage).apply(result.item, seed);
    }
    BOOST_TEST(result.item.channels.size() == result.flow.get_channels().size());
    for (const Channel& channel : result.flow.get_channels()) {
      if (!is_measure(channel.kind)) continue;
      const Measure& measure = result[channel.name];
      BOOST_TEST(measure.dimension == channel.axes.size());
      BOOST_TEST(measure.coordinates.size() == measure.size() * measure.dimension);
    }
    return result;
  }

  void check_rejects(const std::string& stages,
                     std::initializer_list<std::string_view> expected_substrings) const {
    check_throws_input_error([&] { std::ignore = run_stages(stages); }, expected_substrings);
  }

  const Measure& operator[](const std::string& name) const { return item.get(name); }

  [[nodiscard]] Channel get_channel(const std::string& name) const {
    const auto found = std::ranges::find(flow.get_channels(), name, &Channel::name);
    BOOST_REQUIRE(found != flow.get_channels().end());
    return *found;
  }

  // Returns the space-separated names of the channels that are passed to a model.
  [[nodiscard]] std::string get_model_channels() const {
    std::string names;
    for (const Channel& channel : flow.get_channels()) {
      if (!flow.is_consumed(channel.name)) names += (names.empty() ? "" : " ") + channel.name;
    }
    return names;
  }
};

inline StageFixture make_square() {
  return StageFixture().with_channel({"points", Kind::cloud, {"x", "y"}},
                                     counting_measure(2, {0, 0, 2, 0, 0, 2, 2, 2}));
}

inline StageFixture make_diagrams() {
  return StageFixture()
      .with_channel(make_diagram_channel("H0", "radius"),
                    Measure{2, {0, 1, 0, 3, 0, infinity}, {2, 1, 1}})
      .with_channel(make_diagram_channel("H1", "radius"), Measure{2, {0, 1, 2, 4}, {1, 5}});
}

inline StageFixture make_series() {
  return StageFixture().with_channel({"series", Kind::series, {"a", "b"}},
                                     counting_measure(2, {1, 10, 4, 30, 2, 20}));
}

inline StageFixture make_branched_loop() {
  Graph graph(6, {{0, 1}, {1, 3}, {0, 2}, {2, 3}, {2, 4}, {1, 5}});
  graph.attributes = counting_measure(1, {0, 2, 3, 6, 1, 5});
  return StageFixture().with_channel({"graph", Kind::graph, {"height"}}, graph);
}

}  // namespace ballast::testing
