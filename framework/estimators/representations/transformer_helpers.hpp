#pragma once

#include <ballast/estimators/representations/representation_transformer.hpp>

// Helpers shared by the definitions of the representation types.
namespace ballast::transformers {

/// Computes the fitted state of a channel from the bounds of its training diagrams.
using FitFunction = std::function<DataTree(const DiagramBounds&)>;

inline double parse_exponent(const ConfigNode& option) {
  return option.as_string() == "inf" ? infinity : option.as_double();
}

inline double parse_number_or_auto(const ConfigNode& option, double default_value) {
  return option.as_string() == "auto" ? default_value : option.as_double();
}

/// Returns a transformer that calls `make_representation(item, state)`. Its capabilities are the
/// concepts that the result type satisfies.
template <class MakeRepresentation>
RepresentationTransformer make_transformer(const Channels& channels, double p,
                                           decltype(RepresentationTransformer::fit) fit,
                                           MakeRepresentation make_representation) {
  return {Capabilities::from_type<std::invoke_result_t<MakeRepresentation, Item, DataTree>>(), p,
          std::move(fit),
          [make_value = std::move(make_representation)](const Item& item, const DataTree& state) {
            return AnyRepresentation::from_value(make_value(item, state));
          },
          channels};
}

/// Returns a transformer that calls `make_representation(item, channel, channel_state)` for each of
/// `channels`.
template <class Fit, class MakeRepresentation>
RepresentationTransformer make_per_channel_transformer(
    const Channels& channels, double p, const Fit& fit,
    const MakeRepresentation& make_representation) {
  using Value = PerChannel<std::invoke_result_t<MakeRepresentation, Item, Channel, DataTree>>;
  return make_transformer(
      channels, p,
      [=](const DistributedItems& items, Seed seed) {
        DataTree state;
        for (const Channel& channel : channels)
          state.groups[channel.name] = fit(items, channel, seed.with(channel.name));
        return state;
      },
      [=](const Item& item, const DataTree& state) {
        Value value{get_channel_names(channels)};
        for (const Channel& channel : channels)
          value.representations.push_back(
              make_representation(item, channel, state.get_group(channel.name)));
        return value;
      });
}

/// Estimates the bytes of one channel's representation, excluding its vector, for a diagram of
/// `bar_count` bars.
using SizeEstimator = std::function<double(double bar_count)>;

/// Returns a transformer that calls `make_representation(barcode, channel_state)` for each selected
/// diagram channel. If `config` has no option `p`, the distances of the channels are combined with
/// the exponent `default_p`.
template <class MakeRepresentation>
RepresentationTransformer make_barcode_transformer(const ConfigNode& config,
                                                   const Channels& channels,
                                                   const FitFunction& fit_state,
                                                   const MakeRepresentation& make_representation,
                                                   double default_p = 2,
                                                   const SizeEstimator& estimate_bytes = {}) {
  const Channels selected = select_channels(config, channels, is_diagram);
  RepresentationTransformer transformer = make_per_channel_transformer(
      selected, config.find("p") != nullptr ? parse_exponent(config["p"]) : default_p,
      [=](const DistributedItems& items, const Channel& channel, Seed /*seed*/) {
        return fit_state ? fit_state(DiagramBounds::compute(items, {channel})) : DataTree{};
      },
      [=](const Item& item, const Channel& channel, const DataTree& state) {
        return make_representation(make_barcode(item, channel), state);
      });
  if constexpr (Vectorisable<std::invoke_result_t<MakeRepresentation, Barcode, DataTree>>)
    transformer.vector_length =
        selected.size() *
        make_representation(Barcode(), fit_state ? fit_state({}) : DataTree{}).to_vector().size();
  // A vector whose length depends on the barcode is empty for the empty barcode.
  transformer.capabilities.has_vector &= transformer.vector_length > 0;
  if (estimate_bytes)
    transformer.estimate_extra_bytes =
        [estimate_bytes, channel_count = static_cast<double>(selected.size())](double bar_count) {
          return channel_count * estimate_bytes(bar_count);
        };
  return transformer;
}

inline ValueType make_exponent_type() { return accepts::or_keyword(accepts::number(1, 16), "inf"); }
inline ValueType make_bandwidth_type() {
  return accepts::or_keyword(accepts::number(1e-100, 1e100), "auto");
}

inline Option make_power_option() {
  return {"power", accepts::number(0, 16), "1",
          "The weight of a bar is its length raised to this power."};
}

// Defined in vector_types.cpp and distance_types.cpp.
std::vector<Component<TransformerFactory>> make_vector_types();
std::vector<Component<TransformerFactory>> make_distance_types();

}  // namespace ballast::transformers
