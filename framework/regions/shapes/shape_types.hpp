#pragma once

#include <ballast/regions/shapes/ball.hpp>
#include <ballast/regions/shapes/box.hpp>
#include <ballast/regions/shapes/categories.hpp>
#include <ballast/regions/shapes/half_space.hpp>
#include <ballast/regions/shapes/soft_ball.hpp>

#include <variant>

namespace ballast {

template <RegionShape... Shapes>
using ShapeVariant = std::variant<Shapes...>;

/// The table of all shapes.
using AnyShape = ShapeVariant<Ball, Box, SoftBall, HalfSpace, Categories>;

}  // namespace ballast
