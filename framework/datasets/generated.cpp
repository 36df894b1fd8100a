#include <ballast/core/error.hpp>
#include <ballast/datasets/dataset_types.hpp>
#include <ballast/formats/cells.hpp>
#include <ballast/measure/generators.hpp>

#include <cmath>

namespace ballast {
namespace {

constexpr std::int64_t max_point_count = 100'000'000;
constexpr double max_eigenvalue_count = 1000;  // the eigendecomposition takes cubic time

// The distribution of the point clouds of one class.
struct PointDistribution {
  size_t dimension;
  double mean_point_count;
  std::function<Measure(Random&)> sample;
};

struct ClassDefinition {
  std::string label;
  PointDistribution distribution;
};

using GeneratorType = Component<PointDistribution(const ConfigNode& options)>;

Dataset make_generated_dataset(const std::vector<ClassDefinition>& classes,
                               const ConfigNode& options, Seed seed) {
  const size_t items_per_class = options["per_class"].as_size();
  if (items_per_class * classes.size() > max_item_count) {
    options["per_class"].throw_error(
        fmt::format("a generated dataset has at most {} items", max_item_count));
  }
  Dataset dataset{
      .channels = {{"points", Kind::cloud, make_default_axes(classes[0].distribution.dimension)}}};
  for (const auto& [label, distribution] : classes) {
    if (distribution.dimension != classes[0].distribution.dimension) {
      options.throw_error(
          fmt::format("class '{}' has dimension {}, but class '{}' has dimension {}", label,
                      distribution.dimension, classes[0].label, classes[0].distribution.dimension));
    }
    for (size_t i = 0; i < items_per_class; ++i) {
      dataset.items.push_back({.id = fmt::format("{}_{}", label, i),
                               .label = label,
                               .cost = distribution.mean_point_count});
    }
  }
  // Each item's seed derives from its label and its index in the class, so adding items or classes
  // changes no other item.
  dataset.make_loader = [=](std::span<const size_t>) -> ItemLoader {
    return [=](size_t index) {
      const auto& [label, distribution] = classes[index / items_per_class];
      Random random(seed.with("generate").with(label).with(index % items_per_class));
      return make_item("points", distribution.sample(random));
    };
  };
  return dataset;
}

Option make_per_class_option() {
  return {"per_class", accepts::integer(1, max_item_count), "1000", "number of clouds per class"};
}

Dataset make_orbits_dataset(const ConfigNode& options, const DataContext& context) {
  const size_t point_count = options["points"].as_size();
  std::vector<ClassDefinition> classes;
  for (const ConfigNode& rate : options["rates"].children) {
    const auto sample = [point_count, value = rate.as_double()](Random& random) {
      return sample_orbit(point_count, value, random);
    };
    classes.push_back(
        {normalise_label(rate.as_string()), {2, static_cast<double>(point_count), sample}});
  }
  return make_generated_dataset(classes, options, context.seed);
}

Dataset make_cube_dataset(const ConfigNode& options, const DataContext& context) {
  constexpr size_t max_coordinate_count = 300'000'000;
  const size_t point_count = options["points"].as_size();
  const size_t dimension = options["dimension"].as_size();
  const double mass_spread = options["mass_spread"].as_double();
  if (point_count > max_coordinate_count / dimension)
    options["points"].throw_error(
        fmt::format("a cloud has at most {} coordinates", max_coordinate_count));
  if (mass_spread > 0 && options["mass"].as_string() != "count")
    options["mass_spread"].throw_error(
        "has no effect on clouds normalised to mass 1; set `mass: count`");

  std::vector<ClassDefinition> classes;
  for (const ConfigNode& tilt : options["tilts"].children) {
    const auto sample = [=, value = tilt.as_double()](Random& random) {
      Measure cloud = sample_cube(point_count, dimension, value, random);
      cloud.weights.assign(point_count, std::exp(mass_spread * random.normal()));
      return cloud;
    };
    classes.push_back(
        {normalise_label(tilt.as_string()), {dimension, static_cast<double>(point_count), sample}});
  }
  return make_generated_dataset(classes, options, context.seed);
}

// A fixed value, or an interval that is sampled once per cloud.
struct UniformRange {
  double min;
  double max;

  explicit UniformRange(const ConfigNode& list)
      : min(list.as_doubles().front()), max(list.as_doubles().back()) {
    if (list.children.size() > 2 || min > max)
      list.throw_error("expected one value, or [min, max]");
  }
  [[nodiscard]] double get_mean() const { return (min + max) / 2; }
  double draw(Random& random) const { return random.uniform(min, max); }
  size_t draw_count(Random& random) const {
    return static_cast<size_t>(min) + random.uniform_index(static_cast<size_t>(max - min) + 1);
  }
};

Option make_range_option(std::string name, ValueType type, std::string default_value,
                         const char* help) {
  return {std::move(name), accepts::list_of(std::move(type)), std::move(default_value),
          fmt::format("{}; [min, max] samples it uniformly for each cloud", help)};
}

Option make_noise_option() {
  return {"noise", accepts::number(0), "0",
          "standard deviation of the Gaussian noise added to each coordinate"};
}

PointDistribution make_noisy_distribution(PointDistribution distribution,
                                          const ConfigNode& options) {
  distribution.sample = [sample_noiseless = std::move(distribution.sample),
                         noise = options["noise"].as_double()](Random& random) {
    Measure cloud = sample_noiseless(random);
    add_noise(cloud, noise, random);
    return cloud;
  };
  return distribution;
}

Options make_surface_options(Options options) {
  options.insert(options.begin(), make_range_option("points", accepts::integer(1, max_point_count),
                                                    "500", "number of points per cloud"));
  options.push_back(make_range_option("scale", accepts::positive_number(), "1",
                                      "scale factor applied to every radius"));
  options.push_back(make_noise_option());
  return options;
}

PointDistribution make_surface_distribution(
    const ConfigNode& options,
    const std::function<Measure(size_t point_count, double scale, Random&)>& sample) {
  const UniformRange point_count_range(options["points"]);
  const UniformRange scale_range(options["scale"]);
  const auto draw = [=](Random& random) {
    const size_t sampled_point_count = point_count_range.draw_count(random);
    return sample(sampled_point_count, scale_range.draw(random), random);
  };
  return make_noisy_distribution({3, point_count_range.get_mean(), draw}, options);
}

PointDistribution make_sphere_distribution(const ConfigNode& options) {
  const double radius = options["radius"].as_double();
  return make_surface_distribution(options, [=](size_t point_count, double scale, Random& random) {
    return sample_sphere(point_count, scale * radius, random);
  });
}

PointDistribution make_torus_distribution(const ConfigNode& options) {
  const double radius = options["radius"].as_double();
  const double tube_radius = options["tube"].as_double();
  if (tube_radius > radius) options["tube"].throw_error("the tube radius must not exceed `radius`");
  return make_surface_distribution(options, [=](size_t point_count, double scale, Random& random) {
    return sample_torus(point_count, scale * radius, scale * tube_radius, random);
  });
}

Options make_disc_options(double max_mean_point_count) {
  return {{"points", accepts::positive_number(max_mean_point_count), "30", "mean number of points"},
          {"radius", accepts::positive_number(), "1", "radius of the disc"},
          make_noise_option()};
}

template <auto Sample>
PointDistribution make_disc_distribution(const ConfigNode& options) {
  const double mean_point_count = options["points"].as_double();
  const double radius = options["radius"].as_double();
  return make_noisy_distribution(
      {2, mean_point_count,
       [=](Random& random) { return Sample(mean_point_count, radius, random); }},
      options);
}

GeneratorType make_sphere_generator() {
  return {
      {"sphere", "Uniform points on a sphere.",
       make_surface_options({{"radius", accepts::positive_number(), "6", "radius of the sphere"}})},
      make_sphere_distribution};
}

GeneratorType make_torus_generator() {
  return {{"torus", "Points on a torus, uniform by area",
           make_surface_options({{"radius", accepts::positive_number(), "4",
                                  "distance from the axis to the centre of the tube"},
                                 {"tube", accepts::positive_number(), "2", "radius of the tube"}})},
          make_torus_distribution};
}

GeneratorType make_poisson_generator() {
  return {{"poisson", "The Poisson process on a disc.", make_disc_options(max_point_count)},
          make_disc_distribution<sample_poisson>};
}

GeneratorType make_ginibre_generator() {
  return {{"ginibre", "The Ginibre process on a disc: points that repel each other.",
           make_disc_options(max_eigenvalue_count)},
          make_disc_distribution<sample_ginibre>};
}

const ComponentRegistry<PointDistribution(const ConfigNode&)>& get_generator_types() {
  static const ComponentRegistry<PointDistribution(const ConfigNode&)> table(
      "generator", {make_sphere_generator(), make_torus_generator(), make_poisson_generator(),
                    make_ginibre_generator()});
  return table;
}

// Wraps `generator` as a dataset type with a single class.
DatasetType make_single_class_type(GeneratorType generator) {
  generator.declaration.options.insert(generator.declaration.options.begin(),
                                       make_per_class_option());
  return {std::move(generator.declaration),
          [](const ConfigNode& options, const DataContext& context) {
            return make_generated_dataset(
                {{options["type"].as_string(), get_generator_types().make(options)}}, options,
                context.seed);
          }};
}

Dataset make_classes_dataset(const ConfigNode& options, const DataContext& context) {
  std::vector<ClassDefinition> classes;
  for (const ConfigNode& generator : options["classes"].children) {
    classes.push_back({normalise_label(generator.key),
                       make_noisy_distribution(get_generator_types().make(generator), options)});
  }
  if (classes.empty()) options["classes"].throw_error("expected at least one class");
  return make_generated_dataset(classes, options, context.seed);
}

}  // namespace

DatasetType make_orbits_type() {
  return {{"orbits",
           "Orbits of the linked twist map in the unit square, labelled by their rate.",
           {make_per_class_option(),
            {"points", accepts::integer(1, max_point_count), "1000", "number of points per orbit"},
            {"rates", accepts::set_of(accepts::positive_number(1e6)), "[2.5, 3.5, 4.0, 4.1, 4.3]",
             "parameter of the map for each class"}}},
          make_orbits_dataset};
}

DatasetType make_sphere_type() { return make_single_class_type(make_sphere_generator()); }
DatasetType make_torus_type() { return make_single_class_type(make_torus_generator()); }
DatasetType make_poisson_type() { return make_single_class_type(make_poisson_generator()); }
DatasetType make_ginibre_type() { return make_single_class_type(make_ginibre_generator()); }

DatasetType make_classes_type() {
  return {
      {"classes",
       "A dataset with one generator per class",
       {{"classes", accepts::map_of(get_generator_types().make_value_type()), required,
         "map from class name to a sphere, torus, poisson or ginibre config without `per_class`"},
        make_per_class_option(),
        make_noise_option()}},
      make_classes_dataset};
}

DatasetType make_cube_type() {
  using namespace accepts;
  return {{"cube",
           "Independent points of the unit cube, labelled by the tilt of their density.",
           {make_per_class_option(),
            {"points", integer(1), "500", "number of points per cloud"},
            {"dimension", integer(1, 1000), "2", "dimension of the cube"},
            {"tilts", set_of(number(0, 1)), "[0]",
             "in each class, every coordinate x has the density 1 + tilt (2x - 1)"},
            {"mass_spread", number(0, 10), "0",
             "the weights of each cloud are exp(mass_spread * z), where z is standard normal"}}},
          make_cube_dataset};
}

}  // namespace ballast
