// Most representations are defined on finite bars only. This file appends a vector that describes
// the infinite bars, scaled to have the same variance between items as the base representation.

#include <ballast/core/error.hpp>
#include <ballast/estimators/representations/representation_transformer.hpp>
#include <ballast/learning/infinite_bars.hpp>
#include <ballast/measure/transforms.hpp>
#include <ballast/representations/sampled_function.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace ballast {
namespace {

// Cannot collide with a channel name, which never starts with a dot.
constexpr const char* infinite_bars_group = ".infinite_bars";

struct ExtendedRepresentation {
  AnyRepresentation base;
  SampledFunction extension;
  double distance_scale = 1;  ///< scales the extension in distances and scalar products
  double vector_scale = 1;    ///< scales the extension in vectors

  static ExtendedRepresentation average(Selection<ExtendedRepresentation> operands) {
    std::vector<const AnyRepresentation*> bases;
    std::vector<const SampledFunction*> extensions;
    for (const ExtendedRepresentation* operand : operands) {
      bases.push_back(&operand->base);
      extensions.push_back(&operand->extension);
    }
    return {AnyRepresentation::average(bases), SampledFunction::average(extensions),
            operands.front()->distance_scale, operands.front()->vector_scale};
  }

  [[nodiscard]] double distance(const ExtendedRepresentation& other, double p) const {
    NormAccumulator norm(p);
    norm.add(base.distance(other.base, p));
    norm.add(distance_scale * extension.distance(other.extension, 2));
    return norm.get_value();
  }

  [[nodiscard]] double scalar_product(const ExtendedRepresentation& other) const {
    return base.scalar_product(other.base) +
           distance_scale * distance_scale * extension.scalar_product(other.extension);
  }

  [[nodiscard]] DoubleVector to_vector() const {
    DoubleVector values = base.to_vector();
    for (const double value : extension.to_vector()) values.push_back(vector_scale * value);
    return values;
  }
};

// For each of `nodes`, returns the cumulative weight of `births` up to it, minus the total weight
// times its entry in `fractions`.
DoubleVector compute_birth_residuals(const Measure& births, const DoubleVector& nodes,
                                     const DoubleVector& fractions) {
  const double total_weight = births.compute_mass();
  DoubleVector residuals(nodes.size());
  double cumulative = 0;
  for (size_t node_index = 0, bar_index = 0; node_index < nodes.size(); ++node_index) {
    for (; bar_index < births.size() && births.coordinates[bar_index] <= nodes[node_index];
         ++bar_index)
      cumulative += births.weights[bar_index];
    residuals[node_index] = cumulative - total_weight * fractions[node_index];
  }
  return residuals;
}

// Returns `node_count` midpoints between consecutive distinct births, at evenly spaced quantiles;
// empty if the births differ only by rounding error.
DoubleVector choose_birth_nodes(const Measure& pooled, size_t node_count) {
  const DoubleVector& births = pooled.coordinates;
  if (births.back() - births.front() <= 1e-12 * std::abs(births.back())) return {};
  DoubleVector nodes;
  for (size_t i = 0; i < node_count; ++i) {
    const size_t gap_index = (births.size() - 1) * (2 * i + 1) / (2 * node_count);
    nodes.push_back(std::midpoint(births[gap_index], births[gap_index + 1]));
  }
  return nodes;
}

// Scales the count and the births to a total variance of 1 each, or 0 if they are constant. Each
// occupies `width` coordinates, so that it keeps its influence in a model that standardises or
// samples coordinates.
DataTree fit_extension(std::span<const Measure> sample, size_t width) {
  constexpr size_t min_node_count = 16;
  Measure pooled{1};
  for (const Measure& births : sample) append_points(pooled, births);
  merge_duplicate_points(pooled);
  const double mean_count = divide_as_double(pooled.compute_mass(), sample.size());
  const DoubleVector nodes = choose_birth_nodes(pooled, std::max(width, min_node_count));
  normalise_mass(pooled);
  const DoubleVector fractions = compute_birth_residuals(pooled, nodes, DoubleVector(nodes.size()));
  double count_squares = 0;
  double birth_squares = 0;
  for (const Measure& births : sample) {
    count_squares += static_cast<double>(width) * std::pow(births.compute_mass() - mean_count, 2);
    for (const double residual : compute_birth_residuals(births, nodes, fractions))
      birth_squares += residual * residual;
  }
  const auto compute_factor = [&](double squares) {
    const double deviation = std::sqrt(divide_as_double(squares, sample.size()));
    return deviation > 1e-9 * mean_count ? 1 / deviation : 0;
  };
  DataTree state{
      .attributes = {{"mean_count", mean_count}, {"birth_factor", compute_factor(birth_squares)}},
      .arrays = {{"birth_nodes", {nodes}}, {"birth_fractions", {fractions}}}};
  state.arrays["count_factors"] = {DoubleVector(width, compute_factor(count_squares))};
  return state;
}

DoubleVector compute_extension(const Item& item, const Channels& channels, const DataTree& state) {
  DoubleVector values;
  for (const Channel& channel : channels) {
    if (!is_diagram(channel.kind) || !state.groups.contains(channel.name)) continue;
    const DataTree& fitted = state.get_group(channel.name);
    const Measure births = extract_infinite_births(item.get(channel.name));
    const double excess_count = births.compute_mass() - fitted.get_double("mean_count");
    for (const double factor : fitted.get_doubles("count_factors"))
      values.push_back(factor * excess_count);
    const DoubleVector& nodes = fitted.get_doubles("birth_nodes");
    const double birth_factor = fitted.get_double("birth_factor");
    for (const double residual : compute_birth_residuals(
             births, nodes, fitted.get_doubles("birth_fractions", nodes.size())))
      values.push_back(birth_factor * residual);
  }
  return values;
}

// The matching distance is infinite between diagrams with different numbers of infinite bars, so a
// matching-based `base` gets only the finite bars.
AnyRepresentation transform_base(const RepresentationTransformer& base, const Item& item,
                                 const DataTree& state) {
  if (base.capabilities.has_average) return base.transform(item, state);
  Item finite = item;
  for (const Channel& channel : base.channels)
    cap_infinite_bars(finite.get(channel.name), get_ordinate(channel), -infinity);
  return base.transform(finite, state);
}

// Estimates the scales from the distances within a small sample of `items`. Every rank computes the
// same result.
void fit_extension_scales(const RepresentationTransformer& base, const DistributedItems& items,
                          Seed seed, DataTree& state) {
  constexpr size_t max_item_count = 24;
  const auto indices = Random(seed).sample_indices(
      max_item_count, items.communicator.all_reduce_sum(items.local_items.size()));
  const std::vector<Item> sample = fetch_items(select_items(items, indices), {0, indices.size()});
  DataTree& extension_state = state.groups[infinite_bars_group];
  double extension_variance = 0;
  for (const auto& [name, fitted] : extension_state.groups) {
    extension_variance += (fitted.get_doubles("count_factors").front() > 0 ? 1 : 0) +
                          (fitted.get_double("birth_factor") > 0 ? 1 : 0);
  }
  // Items are often sorted by class, so the two items of a pair are half the sample apart.
  const size_t pair_count = ceil_div(sample.size(), 2);
  DoubleVector distance_squares(pair_count);
  DoubleVector vector_squares(pair_count);
  items.communicator.run_and_sync_errors([&] {
    parallel_for(pair_count, [&](size_t i) {
      const AnyRepresentation first = transform_base(base, sample[i], state);
      const AnyRepresentation second =
          transform_base(base, sample[(i + pair_count) % sample.size()], state);
      distance_squares[i] = std::pow(first.distance(second, base.p), 2);
      if (base.capabilities.has_vector)
        vector_squares[i] = compute_squared_distance(first.to_vector(), second.to_vector());
    });
  });
  const auto compute_scale = [&](const DoubleVector& squares) {
    const double variance =
        divide_as_double(std::ranges::fold_left(squares, 0.0, std::plus()), 2 * pair_count);
    return variance > 0 ? std::sqrt(variance / std::max(extension_variance, 1.0)) : 1;
  };
  extension_state.attributes = {{"distance_scale", compute_scale(distance_squares)},
                                {"vector_scale", compute_scale(vector_squares)}};
}

}  // namespace

void RepresentationTransformer::include_infinite_bars() {
  const auto base = std::make_shared<const RepresentationTransformer>(*this);
  fit = [base](const DistributedItems& items, Seed seed) {
    constexpr size_t max_width = 128;
    DataTree state = base->fit(items, seed);
    for (const Channel& channel : base->channels) {
      const std::vector<Measure> sample = sample_infinite_bars(items, channel);
      if (sample.empty()) continue;
      state.groups[infinite_bars_group].groups[channel.name] =
          fit_extension(sample, std::clamp<size_t>(base->vector_length / 4, 1, max_width));
    }
    if (state.groups.contains(infinite_bars_group))
      fit_extension_scales(*base, items, seed.with(infinite_bars_group), state);
    return state;
  };
  transform = [base](const Item& item, const DataTree& state) {
    if (!state.groups.contains(infinite_bars_group)) return base->transform(item, state);
    const DataTree& fitted = state.get_group(infinite_bars_group);
    return AnyRepresentation::from_value(ExtendedRepresentation{
        transform_base(*base, item, state),
        SampledFunction::from_vector(compute_extension(item, base->channels, fitted)),
        fitted.get_double("distance_scale"), fitted.get_double("vector_scale")});
  };
}

}  // namespace ballast
