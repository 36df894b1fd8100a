#include <ballast/core/random.hpp>
#include <ballast/measure/transforms.hpp>
#include <ballast/measure/weisfeiler_lehman.hpp>

#include <bit>
#include <limits>

namespace ballast {
namespace {

using Colour = std::uint64_t;

Colour mix_colour(Colour colour) { return Random(Seed(colour)).next_uint64(); }

std::vector<Colour> hash_labels(const Measure& labels, size_t count) {
  std::vector<Colour> colours(count);
  for (size_t i = 0; i < count; ++i) {
    // Adding 0 turns -0 into 0.
    for (const double label : labels.get_point(i))
      colours[i] = mix_colour(colours[i] ^ std::bit_cast<Colour>(label + 0.0));
  }
  return colours;
}

// A multiset is hashed as the sum of its elements' hashes, which needs no sorting. Two different
// multisets collide with a probability of about 2^-64.
std::vector<Colour> refine_colours(const Graph& graph, std::span<const Colour> colours,
                                   std::span<const Colour> edge_colours) {
  std::vector<Colour> refined(colours.size());
  for (size_t i = 0; const auto [a, b] : graph.get_edges()) {
    // The factor makes the roles of the neighbour's colour and the edge's colour differ.
    const Colour edge_colour = edge_colours.empty() ? 0 : 3 * edge_colours[i++];
    refined[a] += mix_colour(colours[b] + edge_colour);
    refined[b] += mix_colour(colours[a] + edge_colour);
  }
  for (size_t v = 0; v < colours.size(); ++v)
    refined[v] = mix_colour(refined[v] + mix_colour(~colours[v]));
  return refined;
}

}  // namespace

std::vector<Measure> compute_colour_measures(const Graph& graph, const Measure& vertex_labels,
                                             const Measure& edge_labels, size_t max_depth) {
  constexpr int discarded_bit_count = 64 - std::numeric_limits<float>::digits;
  const std::vector<size_t> degrees = graph.compute_degrees();
  const std::vector<Colour> edge_colours =
      hash_labels(edge_labels, edge_labels.dimension > 0 ? graph.get_edges().size() : 0);
  std::vector<Colour> colours = hash_labels(vertex_labels, degrees.size());
  std::vector<Measure> measures(max_depth, Measure{vertex_labels.dimension + 2});
  for (Measure& measure : measures) {
    colours = refine_colours(graph, colours, edge_colours);
    for (size_t v = 0; v < colours.size(); ++v) {
      measure.coordinates.append_range(vertex_labels.get_point(v));
      measure.add({static_cast<double>(degrees[v]),
                   static_cast<double>(colours[v] >> discarded_bit_count)});
    }
    merge_duplicate_points(measure);
  }
  return measures;
}

}  // namespace ballast
