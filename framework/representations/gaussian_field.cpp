#include <ballast/core/error.hpp>
#include <ballast/representations/gaussian_field.hpp>
#include <ballast/representations/simd.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace ballast {
namespace {

using std::numbers::pi;
using std::numbers::sqrt2;

constexpr std::int64_t row_stride = std::int64_t{1} << 32;
constexpr size_t max_tile_count = size_t{1} << 18;

std::vector<Bar> project_to_diagonal(std::vector<Bar> bars) {
  for (Bar& bar : bars) bar = {bar.get_midpoint(), bar.get_midpoint(), bar.weight};
  return bars;
}

// The Gaussians that a field stores are narrower than its kernel by a factor of sqrt(2).
double compute_field_bandwidth(double bandwidth, FisherDensity::Support support) {
  return support == FisherDensity::Support::plane ? sqrt2 * bandwidth : bandwidth;
}

}  // namespace

/// The Gaussian of one point on the surrounding 3 x 3 tiles, which extend at least 4 bandwidths in
/// every direction.
struct GaussianField::Stencil {
  static constexpr size_t tiles_per_axis = 3;

  Stencil(const Bar& point, double bandwidth, double weight) {
    const auto fill_profile = [&](double position, double amplitude, double* values) {
      const double lattice_position = 2 * position / bandwidth;
      const double first_tile = std::floor((lattice_position + 0.5) / tile_size) - 1;
      if (!(std::abs(first_tile) < 0x1p30)) {
        throw InputError("bandwidth {} is too small for the coordinate {}; increase the bandwidth",
                         bandwidth, position);
      }
      simd::evaluate_gaussian((first_tile * tile_size - lattice_position) / sqrt2, 1 / sqrt2,
                              amplitude, values, tiles_per_axis * tile_size);
      return static_cast<TileKey>(first_tile);
    };
    first_key = fill_profile(point.death, weight, y_profile.data()) * row_stride +
                fill_profile(point.birth, 1 / std::sqrt(2 * pi), x_profile.data());
  }

  [[nodiscard]] TileKey get_key(size_t row, size_t column) const {
    return first_key + static_cast<TileKey>(row) * row_stride + static_cast<TileKey>(column);
  }

  TileKey first_key;
  std::array<double, tiles_per_axis * tile_size> x_profile;
  std::array<double, tiles_per_axis * tile_size> y_profile;
};

GaussianField::GaussianField(std::span<const Bar> points, double bandwidth)
    : bandwidth_(bandwidth) {
  std::map<TileKey, Tile> tiles;
  for (const Bar& point : points) {
    const Stencil stencil(point, bandwidth, point.weight);
    for (size_t row = 0; row < Stencil::tiles_per_axis; ++row) {
      auto iterator = tiles.lower_bound(stencil.get_key(row, 0));
      for (size_t column = 0; column < Stencil::tiles_per_axis; ++column, ++iterator) {
        const TileKey key = stencil.get_key(row, column);
        if (iterator == tiles.end() || iterator->first != key)
          iterator = tiles.try_emplace(iterator, key);
        simd::add_outer_products(&stencil.y_profile[row * tile_size],
                                 &stencil.x_profile[column * tile_size], 1, tile_size, tile_size,
                                 iterator->second.data());
      }
    }
    if (tiles.size() <= max_tile_count) continue;
    throw InputError(
        "with bandwidth {}, a diagram requires more than {} MB; increase the bandwidth", bandwidth,
        max_tile_count * sizeof(Tile) >> 20);
  }
  keys_.reserve(tiles.size());
  tiles_.reserve(tiles.size());
  for (const auto& [key, tile] : tiles) {
    keys_.push_back(key);
    tiles_.push_back(tile);
  }
}

GaussianField GaussianField::make_weighted(const Barcode& barcode, double bandwidth,
                                           const WeightFunction& weight_function) {
  std::vector<Bar> points = barcode.get_finite_bars();
  for (Bar& point : points) point.weight *= weight_function(point);
  return {points, bandwidth};
}

GaussianField GaussianField::make_scale_space(const Barcode& barcode, double bandwidth) {
  std::vector<Bar> points;
  for (const Bar& bar : barcode.get_finite_bars()) {
    points.push_back({bar.birth, bar.death, bar.weight / sqrt2});
    points.push_back({bar.death, bar.birth, -bar.weight / sqrt2});
  }
  return {points, bandwidth};
}

void GaussianField::require_same_bandwidth(const GaussianField& other) const {
  if (bandwidth_ == other.bandwidth_) return;
  throw InputError(
      "the bandwidths {} and {} differ; build both representations with the same bandwidth",
      bandwidth_, other.bandwidth_);
}

template <size_t FieldCount, class Visitor>
void GaussianField::for_each_aligned_tile(
    const std::array<const GaussianField*, FieldCount>& fields, const Visitor& visit) {
  static constexpr Tile zeros{};
  constexpr TileKey end_key = std::numeric_limits<TileKey>::max();
  for (const GaussianField* field : fields) field->require_same_bandwidth(*fields[0]);
  std::array<size_t, FieldCount> cursors{};
  const auto get_current_key = [&](size_t f) {
    return cursors[f] < fields[f]->keys_.size() ? fields[f]->keys_[cursors[f]] : end_key;
  };
  while (true) {
    TileKey key = end_key;
    for (size_t f = 0; f < FieldCount; ++f) key = std::min(key, get_current_key(f));
    if (key == end_key) return;
    std::array<const double*, FieldCount> tiles{};
    for (size_t f = 0; f < FieldCount; ++f)
      tiles[f] = (get_current_key(f) == key ? fields[f]->tiles_[cursors[f]++] : zeros).data();
    visit(key, tiles);
  }
}

void GaussianField::add(const GaussianField& other, double factor) {
  GaussianField sum({}, bandwidth_);
  for_each_aligned_tile<2>({this, &other}, [&](TileKey key, const auto& tiles) {
    sum.keys_.push_back(key);
    Tile& tile = sum.tiles_.emplace_back();
    for (size_t i = 0; i < tile.size(); ++i) tile[i] = tiles[0][i] + factor * tiles[1][i];
  });
  *this = std::move(sum);
}

GaussianField GaussianField::average(Selection<GaussianField> operands) {
  GaussianField mean({}, operands.front()->bandwidth_);
  for (const GaussianField* operand : operands)
    mean.add(*operand, divide_as_double(1, operands.size()));
  return mean;
}

double GaussianField::distance(const GaussianField& other, double /*p*/) const {
  double sum_of_squares = 0;
  for_each_aligned_tile<2>({this, &other}, [&](TileKey /*key*/, const auto& tiles) {
    sum_of_squares += simd::compute_squared_distance(tiles[0], tiles[1], tile_size * tile_size);
  });
  return std::sqrt(sum_of_squares);
}

double GaussianField::scalar_product(const GaussianField& other) const {
  double product = 0;
  for_each_aligned_tile<2>({this, &other}, [&](TileKey /*key*/, const auto& tiles) {
    product += simd::dot(tiles[0], tiles[1], tile_size * tile_size);
  });
  return product;
}

Summaries GaussianField::summaries() const {
  return {{"l2_norm", std::sqrt(scalar_product(*this))}};
}

double GaussianField::evaluate(const Stencil& stencil) const {
  double value = 0;
  for (size_t row = 0; row < Stencil::tiles_per_axis; ++row) {
    const TileKey first_key = stencil.get_key(row, 0);
    for (size_t t = std::ranges::lower_bound(keys_, first_key) - keys_.begin();
         t < keys_.size() && keys_[t] < stencil.get_key(row, Stencil::tiles_per_axis); ++t) {
      std::array<double, tile_size> column_sums{};
      for (size_t y = 0; y < tile_size; ++y) {
        for (size_t x = 0; x < tile_size; ++x)
          column_sums[x] += stencil.y_profile[row * tile_size + y] * tiles_[t][y * tile_size + x];
      }
      value += simd::dot(column_sums.data(), &stencil.x_profile[(keys_[t] - first_key) * tile_size],
                         tile_size);
    }
  }
  return value;
}

FisherDensity::FisherDensity(const Barcode& barcode, double bandwidth, Support support)
    : support_(support),
      bar_field_(barcode.get_finite_bars(), compute_field_bandwidth(bandwidth, support)),
      projection_field_(project_to_diagonal(barcode.get_finite_bars()), bar_field_.bandwidth_) {
  for (const Bar& bar : barcode.get_finite_bars()) mass_ += bar.weight;
  if (support == Support::plane) return;
  points_ = barcode.get_finite_bars();
  for (const Bar& projection : project_to_diagonal(barcode.get_finite_bars()))
    points_.push_back(projection);
}

double FisherDensity::distance(const FisherDensity& other, double /*p*/) const {
  if (support_ != other.support_)
    throw InputError(
        "two Fisher densities have different supports; build both with the same support");
  if (mass_ + other.mass_ == 0) return 0;
  // The angle is computed from the chord, since acos of the scalar product loses half its digits
  // near angle 0.
  const double squared_chord = support_ == Support::plane ? compute_squared_chord_on_plane(other)
                                                          : compute_squared_chord_on_points(other);
  return 2 * std::asin(std::sqrt(squared_chord) / 2);
}

double FisherDensity::compute_squared_chord_on_plane(const FisherDensity& other) const {
  double squared_chord = 0;
  GaussianField::for_each_aligned_tile<4>(
      {&bar_field_, &other.projection_field_, &other.bar_field_, &projection_field_},
      [&](GaussianField::TileKey /*key*/, const auto& tiles) {
        squared_chord += simd::compute_squared_root_distance(
            tiles[0], tiles[1], tiles[2], tiles[3], std::tuple_size_v<GaussianField::Tile>);
      });
  // A unit mass sums to 2 sqrt(2 pi) over the lattice, and each density has the mass of both
  // diagrams.
  return squared_chord / (2 * std::sqrt(2 * pi) * (mass_ + other.mass_));
}

double FisherDensity::compute_squared_chord_on_points(const FisherDensity& other) const {
  GaussianField first = bar_field_;
  GaussianField second = other.bar_field_;
  first.add(other.projection_field_, 1);
  second.add(projection_field_, 1);
  DoubleVector u;
  DoubleVector v;
  double u_total = 0;
  double v_total = 0;
  // A canonical summation order makes the result symmetric.
  const auto [smaller, larger] = std::minmax(points_, other.points_);
  for (const auto* points : {&smaller, &larger}) {
    for (const Bar& point : *points) {
      const GaussianField::Stencil stencil(point, first.bandwidth_, 1);
      u_total += u.emplace_back(point.weight * first.evaluate(stencil));
      v_total += v.emplace_back(point.weight * second.evaluate(stencil));
    }
  }
  double squared_chord = 0;
  for (size_t i = 0; i < u.size(); ++i) {
    const double difference = std::sqrt(u[i] / u_total) - std::sqrt(v[i] / v_total);
    squared_chord += difference * difference;
  }
  return squared_chord;
}

}  // namespace ballast
