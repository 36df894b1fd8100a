#include <ballast/core/error.hpp>
#include <ballast/regions/region.hpp>

#include <algorithm>
#include <cmath>

namespace ballast {
namespace {

[[noreturn]] void throw_corrupt_region() {
  throw InputError(
      "corrupt model: a region has an invalid shape, weighting or parameters for its channel");
}

// Searches the alternatives of AnyShape, from `type_index` on, for the shape called `name`.
template <size_t type_index = 0>
AnyShape make_shape(const std::string& name, std::span<const double> parameters, size_t dimension) {
  if constexpr (type_index < std::variant_size_v<AnyShape>) {
    using Alternative = std::variant_alternative_t<type_index, AnyShape>;
    if (name != Alternative::name) return make_shape<type_index + 1>(name, parameters, dimension);
    if (auto shape = Alternative::from_parameters(parameters, dimension)) return *std::move(shape);
  }
  throw_corrupt_region();
}

bool contains_nan(std::span<const double> values) {
  return std::ranges::any_of(values, [](double value) { return std::isnan(value); });
}

// Whether `region` and `previous` are half-spaces that differ at most in their thresholds.
bool continues_run(const Region& previous, const Region& region) {
  const auto* first = std::get_if<HalfSpace>(&previous.shape);
  const auto* second = std::get_if<HalfSpace>(&region.shape);
  return first != nullptr && second != nullptr && previous.channel == region.channel &&
         previous.weighting == region.weighting &&
         *first == HalfSpace{second->filter, second->window, first->threshold};
}

// Appends a copy of the last of `regions` for each of `thresholds`.
void append_run(std::span<const double> thresholds, std::vector<Region>& regions) {
  for (const double threshold : thresholds) {
    auto* shape = std::get_if<HalfSpace>(&regions.emplace_back(Region(regions.back())).shape);
    if (shape == nullptr || !std::isfinite(threshold)) throw_corrupt_region();
    shape->threshold = threshold;
  }
}

}  // namespace

const StringVector& get_weighting_names() {
  static const StringVector names{"mass", "persistence", "share", "excess"};
  return names;
}

Weighting parse_weighting(const std::string& name) {
  const auto found = std::ranges::find(get_weighting_names(), name);
  if (found == get_weighting_names().end()) throw_corrupt_region();
  return static_cast<Weighting>(found - get_weighting_names().begin());
}

DoubleVector apply_weighting(const Measure& measure, Kind kind, Weighting weighting) {
  DoubleVector weights = measure.weights;
  if (weighting == Weighting::share) {
    const double mass = measure.compute_mass();
    for (double& weight : weights) weight /= mass > 0 ? mass : 1;
  }
  for (size_t i = 0; weighting == Weighting::persistence && i < weights.size(); ++i) {
    const auto point = measure.get_point(i);
    const double persistence = std::abs(kind == Kind::diagram ? point[1] - point[0] : point[1]);
    weights[i] = std::isfinite(persistence) ? weights[i] * persistence : 0;
  }
  return weights;
}

std::string get_shape_name(const Region& region) {
  return std::visit([]<class Shape>(const Shape&) { return std::string(Shape::name); },
                    region.shape);
}

DoubleVector get_parameters(const Region& region) {
  return std::visit([](const auto& shape) { return shape.get_parameters(); }, region.shape);
}

// The channel, the weighting, the length and the characters of the shape's name, and its
// parameters.
DoubleVector pack_region(const Region& region) {
  const std::string name = get_shape_name(region);
  DoubleVector values{static_cast<double>(region.channel), static_cast<double>(region.weighting),
                      static_cast<double>(name.size())};
  values.append_range(name);
  values.append_range(get_parameters(region));
  return values;
}

Region unpack_region(std::span<const double> values, const Channels& channels) {
  const auto channel = static_cast<size_t>(values[0]);
  const auto name = values.subspan(3, static_cast<size_t>(values[2]));
  return {channel,
          make_shape({name.begin(), name.end()}, values.subspan(3 + name.size()),
                     channels.at(channel).axes.size()),
          static_cast<Weighting>(values[1])};
}

// A run of half-spaces is one entry, whose parameters are followed by its extra thresholds.
DataTree to_tree(std::span<const Region> regions) {
  StringVector shapes;
  StringVector weightings;
  Int64Vector channels;
  Int64Vector offsets{0};
  DoubleVector parameters;
  Int64Vector extra_threshold_counts;
  for (const Region* previous = nullptr; const Region& region : regions) {
    const bool is_extra = previous != nullptr && continues_run(*previous, region);
    previous = &region;
    if (is_extra) {
      parameters.push_back(std::get<HalfSpace>(region.shape).threshold);
      ++offsets.back();
      ++extra_threshold_counts.back();
      continue;
    }
    extra_threshold_counts.push_back(0);
    shapes.push_back(get_shape_name(region));
    weightings.push_back(get_weighting_names()[static_cast<size_t>(region.weighting)]);
    parameters.append_range(get_parameters(region));
    if (contains_nan(std::span(parameters).subspan(offsets.back()))) {
      throw InputError(
          "the coordinates of channel {} overflow in a region's parameters; rescale them",
          region.channel + 1);
    }
    channels.push_back(checked_cast<std::int64_t>(region.channel));
    offsets.push_back(std::ssize(parameters));
  }
  DataTree tree{.arrays = {{"shape", {shapes}},
                           {"channel", {channels}},
                           {"weighting", {weightings}},
                           {"offsets", {offsets}},
                           {"parameters", {parameters}}}};
  if (shapes.size() < regions.size()) tree.arrays["extra_thresholds"] = {extra_threshold_counts};
  return tree;
}

std::vector<Region> deserialise_regions(const DataTree& tree, const Channels& channels) {
  const StringVector& shapes = tree.get_strings("shape");
  const std::span parameters = tree.get_doubles("parameters");
  const auto channel_indices = tree.get_indices("channel", shapes.size(), channels.size());
  const auto offsets = tree.get_indices("offsets", shapes.size() + 1, parameters.size() + 1);
  const StringVector& weightings = tree.get_strings("weighting");
  if (!std::ranges::is_sorted(offsets) || weightings.size() != shapes.size())
    throw_corrupt_region();
  const std::vector<size_t> extra_threshold_counts =
      tree.arrays.contains("extra_thresholds")
          ? tree.get_indices("extra_thresholds", shapes.size(), parameters.size())
          : std::vector<size_t>(shapes.size());
  std::vector<Region> regions;
  for (size_t i = 0; i < shapes.size(); ++i) {
    const auto entry = parameters.subspan(offsets[i], offsets[i + 1] - offsets[i]);
    if (contains_nan(entry) || extra_threshold_counts[i] > entry.size()) throw_corrupt_region();
    const Channel& channel = channels[channel_indices[i]];
    const Weighting weighting = parse_weighting(weightings[i]);
    if ((weighting == Weighting::persistence && !is_diagram(channel.kind)) ||
        (weighting == Weighting::excess && shapes[i] != HalfSpace::name))
      throw_corrupt_region();
    regions.push_back({channel_indices[i],
                       make_shape(shapes[i], entry.first(entry.size() - extra_threshold_counts[i]),
                                  channel.axes.size()),
                       weighting});
    append_run(entry.last(extra_threshold_counts[i]), regions);
  }
  return regions;
}

}  // namespace ballast
