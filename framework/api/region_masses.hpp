#pragma once

#include <ballast/api/fitted_transformer.hpp>
#include <ballast/regions/region_description.hpp>

namespace ballast {

/// The config keys of `experiment: region_test`, and the dataset option `mass`. A string is a YAML
/// value; an empty string or optional selects the config's default.
struct RegionMassesOptions {
  std::string pipeline;
  std::optional<size_t> boxes;
  std::optional<size_t> balls;
  std::uint64_t seed = default_seed;
  std::string mass;
  std::optional<size_t> half_spaces;
  std::optional<size_t> filters;
  std::optional<double> excess;
  std::string categories;
  std::string category_axes;
};

/// An immutable pipeline and set of regions, fitted without labels. Its methods are thread-safe,
/// and those that take a Context are collective.
class RegionMasses {
 public:
  /// Samples regions from the pooled points of all items, as `region_test` does.
  static RegionMasses fit(const Context& context, const Sample& sample,
                          const RegionMassesOptions& options = {});
  /// Equals `fit` and then `transform`, but runs the pipeline once.
  static FitResult<RegionMasses, Matrix> fit_transform(const Context& context, const Sample& sample,
                                                       const RegionMassesOptions& options = {});
  static RegionMasses from_tree(const DataTree& tree);

  /// Returns the mass of each of this rank's entries (row) in each region (column).
  [[nodiscard]] Matrix transform(const Context& context, const Sample& sample) const;

  [[nodiscard]] const Channels& get_input_channels() const;
  [[nodiscard]] std::vector<RegionDescription> get_regions() const;
  /// Returns the descriptions of the regions. A repeated one gets a suffix such as " #2", so that
  /// the names are unique.
  [[nodiscard]] StringVector get_feature_names() const;

  /// Returns the options and the fitted state, for `from_tree`.
  [[nodiscard]] DataTree to_tree() const;

 private:
  struct State;

  explicit RegionMasses(std::shared_ptr<const State> state) : state_(std::move(state)) {}

  std::shared_ptr<const State> state_;
};

}  // namespace ballast
