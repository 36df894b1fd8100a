#pragma once

#include <ballast/config/config_node.hpp>
#include <ballast/measure/channel.hpp>
#include <ballast/measure/logicle.hpp>
#include <ballast/measure/point_filter.hpp>

// Parses the resolved configs of the stages that are also exported as Gating-ML.
namespace ballast {

/// Returns the conditions of a `filter` stage on the axes of `channel`.
PointFilter parse_point_filter(const ConfigNode& stage_config, const Channel& channel);

Logicle parse_logicle(const ConfigNode& stage_config);

}  // namespace ballast
