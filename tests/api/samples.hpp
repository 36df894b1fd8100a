#pragma once

#include <ballast/ballast.hpp>

#include <cmath>
#include <numbers>

// Seeded items of two separable classes. The class of an item is the parity of its index.
namespace ballast::testing {

inline constexpr const char* small_trees =
    "{type: trees, boxes: 50, rounds: 10, early_stopping: false}";

inline std::string get_parity_label(size_t index) { return index % 2 == 0 ? "even" : "odd"; }

inline Random make_item_random(size_t index) { return Random(Seed(1).with(index)); }

/// Returns 20 points near a circle of radius 1 for an even `index`, and 3 for an odd one.
inline Measure make_ring(size_t index) {
  Random random = make_item_random(index);
  Measure ring{2};
  while (ring.size() < 20) {
    const double angle = 2 * std::numbers::pi * divide_as_double(ring.size(), 20);
    const double radius = (index % 2 == 0 ? 1 : 3) + random.uniform(-0.1, 0.1);
    ring.add({radius * std::cos(angle), radius * std::sin(angle)});
  }
  return ring;
}

/// Returns the labelled rings with the indices `range`.
inline Sample make_ring_sample(Range range = {0, 24}) {
  Sample sample;
  for (size_t i = range.begin; i < range.end; ++i) sample.add(make_ring(i), get_parity_label(i));
  return sample;
}

/// Returns quick options for each model type that this build supports.
inline std::vector<FitOptions> list_model_options() {
  const std::string diagrams = "[{type: cech, dimensions: [0, 1]}]";
  std::vector<FitOptions> options{{"[standardise]", small_trees},
                                  {diagrams, "{type: trees, method: forest, boxes: 50, rounds: 5}"},
                                  {diagrams, "{type: trees, representation: atol, rounds: 5}"},
                                  {diagrams, "{type: sparse, boxes: 50, max_regions: 2}"},
                                  {diagrams, "{type: bba, rounds: 3, centre_count: 10}"},
                                  {"[]", "{type: smooth, rounds: 1, steps: 5, restarts: 2}"},
                                  {diagrams, "{type: nearest_mean, representation: silhouette}"}};
  if (BALLAST_HAS_LIBLINEAR)
    options.push_back({diagrams, "{type: logistic, representation: betti_curve}"});
  if (BALLAST_HAS_LIBSVM) options.push_back({diagrams, "{type: svm}"});
  return options;
}

}  // namespace ballast::testing
