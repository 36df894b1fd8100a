#include <ballast/pipeline/stages/source_mapping.hpp>
#include <ballast/pipeline/stages/stage_types.hpp>

namespace ballast {
namespace {

std::vector<StageType> make_unmapped_stage_types() {
  std::vector<StageType> types;
  types.reserve(stages::stage_type_factories.size());
  for (const auto make_type : stages::stage_type_factories) types.push_back(make_type());
  return types;
}

Stage make_stage_of_any_type(const ConfigNode& options, ChannelFlow& flow) {
  static const ComponentRegistry<StageFactory> unmapped_types("stage", make_unmapped_stage_types());
  return make_mapped_stage(unmapped_types.get_factory(options["type"].as_string()), options, flow);
}

}  // namespace

const ComponentRegistry<StageFactory>& get_stage_types() {
  const auto make_components = [] {
    std::vector<StageType> components = make_unmapped_stage_types();
    for (StageType& component : components) component.factory = make_stage_of_any_type;
    return components;
  };
  static const ComponentRegistry<StageFactory> table(
      "stage", make_components(),
      {{"name", accepts::optional(accepts::string()), "~",
        "An alias for the stage's index in key paths, as in pipeline.NAME.enabled."},
       {"enabled", accepts::boolean(), "true",
        "Whether the stage runs; useful in sweep and select."}});
  return table;
}

}  // namespace ballast
