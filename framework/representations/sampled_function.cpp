#include <ballast/core/error.hpp>
#include <ballast/representations/norm.hpp>
#include <ballast/representations/sampled_function.hpp>
#include <ballast/representations/simd.hpp>

namespace ballast {

Grid read_grid(const DataTree& state, const std::string& name, size_t count) {
  const DoubleVector& range = state.get_doubles(name, 2);
  return {range[0], range[1], count};
}

void Grid::require_valid(size_t min_count) const {
  if (low < high && std::isfinite(high - low) && count >= min_count) return;
  throw InputError(
      "a grid requires a size >= {} and finite, increasing bounds, got size {} on [{}, {}]",
      min_count, count, low, high);
}

SampledFunction SampledFunction::from_vector(DoubleVector values) {
  return {{}, std::move(values)};
}

SampledFunction SampledFunction::from_curves(Grid grid, DoubleVector values) {
  grid.require_valid(2);
  values.resize(ceil_div(values.size(), grid.count) * grid.count);
  return {{true, grid}, std::move(values)};
}

SampledFunction SampledFunction::from_pixels(Grid x, Grid y, DoubleVector values) {
  return {{false, x, y}, std::move(values)};
}

void SampledFunction::require_same_layout(const SampledFunction& other) const {
  if (layout_ == other.layout_) return;
  const auto format_layout = [](const Layout& layout) {
    const auto format_grid = [](const Grid& grid) {
      return fmt::format("{} on [{}, {}]", grid.count, grid.low, grid.high);
    };
    return layout.is_piecewise_linear ? format_grid(layout.x)
                                      : format_grid(layout.x) + " by " + format_grid(layout.y);
  };
  throw InputError("the grids differ: {}, and {}; build both representations on the same grid",
                   format_layout(layout_), format_layout(other.layout_));
}

SampledFunction SampledFunction::average(Selection<SampledFunction> operands) {
  SampledFunction mean(operands.front()->layout_, {});
  for (const SampledFunction* operand : operands) {
    mean.require_same_layout(*operand);
    mean.values_.resize(std::max(mean.values_.size(), operand->values_.size()));
    for (size_t i = 0; i < operand->values_.size(); ++i) mean.values_[i] += operand->values_[i];
  }
  for (double& value : mean.values_) value = divide_as_double(value, operands.size());
  return mean;
}

double SampledFunction::distance(const SampledFunction& other, double p) const {
  require_same_layout(other);
  DoubleVector differences = values_;
  differences.resize(std::max(differences.size(), other.values_.size()));
  for (size_t i = 0; i < other.values_.size(); ++i) differences[i] -= other.values_[i];
  NormAccumulator norm(p);
  if (!layout_.is_piecewise_linear) {
    const double area = layout_.get_cell_area();
    if (p == 2)
      return std::sqrt(area *
                       simd::dot(differences.data(), differences.data(), differences.size()));
    for (const double value : differences) norm.add(value, area);
    return norm.get_value();
  }
  const double step = layout_.x.get_node_step();
  for (size_t start = 0; start < differences.size(); start += layout_.x.count) {
    for (size_t i = start + 1; i < start + layout_.x.count; ++i)
      norm.add_segment(differences[i - 1], differences[i], step);
  }
  return norm.get_value();
}

double SampledFunction::scalar_product(const SampledFunction& other) const {
  require_same_layout(other);
  const DoubleVector& f = values_;
  const DoubleVector& g = other.values_;
  const size_t size = std::min(f.size(), g.size());
  if (!layout_.is_piecewise_linear)
    return layout_.get_cell_area() * simd::dot(f.data(), g.data(), size);
  double product = 0;
  for (size_t start = 0; start < size; start += layout_.x.count) {
    for (size_t i = start + 1; i < start + layout_.x.count; ++i)
      product += compute_mean_product(f[i - 1], f[i], g[i - 1], g[i]);
  }
  return product * layout_.x.get_node_step();
}

Summaries SampledFunction::summaries() const {
  return {{"l1_norm", compute_norm(1)},
          {"l2_norm", compute_norm(2)},
          {"sup_norm", compute_norm(infinity)}};
}

}  // namespace ballast
