#include <ballast/core/error.hpp>
#include <ballast/estimators/models/covariate_representation.hpp>
#include <ballast/measure/covariates.hpp>
#include <ballast/measure/transforms.hpp>
#include <ballast/statistics/metrics.hpp>

#include <cmath>

namespace ballast {
namespace {

// The Cartesian product of a representation and a vector. No model averages representations.
struct RepresentationWithCovariates {
  AnyRepresentation base;
  DoubleVector covariates;
  double vector_factor = 1;  // the distance of `base` need not be that of its vectors

  [[nodiscard]] double distance(const RepresentationWithCovariates& other, double p) const {
    NormAccumulator norm(p);
    norm.add(base.distance(other.base, p));
    for (size_t j = 0; j < covariates.size(); ++j)
      norm.add(std::abs(covariates[j] - other.covariates[j]));
    return norm.get_value();
  }
  [[nodiscard]] double scalar_product(const RepresentationWithCovariates& other) const {
    double sum = base.scalar_product(other.base);
    for (size_t j = 0; j < covariates.size(); ++j) sum += covariates[j] * other.covariates[j];
    return sum;
  }
  [[nodiscard]] DoubleVector to_vector() const {
    DoubleVector values = base.to_vector();
    for (const double value : covariates) values.push_back(vector_factor * value);
    return values;
  }
};

// The root mean squared distance of representations from their centre.
struct RepresentationSpread {
  double distance = 1;
  double vector_distance = 1;
};

double compute_spread_from_pairs(const DoubleVector& squared_distances) {
  const double spread = std::sqrt(compute_mean_and_stddev(squared_distances).mean / 2);
  return std::isnormal(spread) ? spread : 1;
}

RepresentationSpread estimate_representation_spread(const RepresentationTransformer& transformer,
                                                    const DistributedItems& items,
                                                    const DataTree& state, Seed seed) {
  constexpr size_t max_sampled_item_count = 16;
  const std::vector<size_t> indices = Random(seed).sample_indices(
      max_sampled_item_count, items.communicator.all_reduce_sum(items.local_items.size()));
  const std::vector<Item> sample = fetch_items(select_items(items, indices), {0, indices.size()});
  DoubleVector squares;
  DoubleVector vector_squares;
  items.communicator.run_and_sync_errors([&] {
    std::vector<AnyRepresentation> objects;
    std::vector<DoubleVector> vectors;
    for (size_t i = 0; i < sample.size(); ++i) {
      objects.push_back(transformer.transform(sample[i], state));
      vectors.push_back(transformer.capabilities.has_vector ? objects[i].to_vector()
                                                            : DoubleVector{});
      for (size_t j = 0; j < i; ++j) {
        throw_if_stop_requested();
        const double distance = objects[i].distance(objects[j], transformer.p);
        if (std::isfinite(distance)) squares.push_back(distance * distance);
        vector_squares.push_back(compute_squared_distance(vectors[i], vectors[j]));
      }
    }
  });
  return {compute_spread_from_pairs(squares), compute_spread_from_pairs(vector_squares)};
}

DataTree fit_covariate_scaling(const DistributedItems& items, const StringVector& names,
                               RepresentationSpread spread) {
  DoubleVector means;
  DoubleVector factors;
  for (const std::string& name : names) {
    DoubleVector values;
    for (const Item* item : items.local_items)
      values.push_back(item->get(name).coordinates.front());
    const MeanAndStddev moments = compute_mean_and_stddev(items.communicator.all_gather(values));
    means.push_back(moments.mean);
    factors.push_back(
        moments.stddev > 0 ? spread.distance / (moments.stddev * std::sqrt(names.size())) : 0);
  }
  return {
      .attributes = {{"vector_factor", spread.vector_distance / spread.distance}},
      .arrays = {
          {"channels", {names}}, {"means", {std::move(means)}}, {"factors", {std::move(factors)}}}};
}

}  // namespace

void include_covariates(RepresentationTransformer& transformer) {
  // No channel name starts with a dot.
  static constexpr const char* scaling_name = ".covariates";
  const auto base = std::make_shared<const RepresentationTransformer>(transformer);
  transformer.fit = [base](const DistributedItems& items, Seed seed) {
    DistributedItems base_items = items;
    std::erase_if(base_items.channels, is_covariate);
    DataTree state = base->fit(base_items, seed);
    StringVector names;
    for (const Channel& channel : items.channels) {
      if (is_covariate(channel)) names.push_back(channel.name);
    }
    if (names.empty()) return state;
    const RepresentationSpread spread =
        estimate_representation_spread(*base, base_items, state, seed.with("spread"));
    state.groups[scaling_name] = fit_covariate_scaling(items, names, spread);
    return state;
  };
  transformer.transform = [base](const Item& item, const DataTree& state) {
    const auto scaling = state.groups.find(scaling_name);
    if (scaling == state.groups.end()) return base->transform(item, state);
    const StringVector& names = scaling->second.get_strings("channels");
    const DoubleVector& means = scaling->second.get_doubles("means", names.size());
    const DoubleVector& factors = scaling->second.get_doubles("factors", names.size());
    RepresentationWithCovariates extended{
        base->transform(item, state), {}, scaling->second.get_double("vector_factor")};
    for (size_t j = 0; j < names.size(); ++j) {
      if (!item.channels.contains(names[j]))
        throw InputError("corrupt model: it has no covariate channel '{}'", names[j]);
      // A loader finds the length of the vector from an item without points.
      const DoubleVector& point = item.get(names[j]).coordinates;
      extended.covariates.push_back(point.empty() ? 0 : (point.front() - means[j]) * factors[j]);
    }
    return AnyRepresentation::from_value(std::move(extended));
  };
}

}  // namespace ballast
