#include <ballast/topology/cubical_2d.hpp>
#include <ballast/topology/pixel_links.hpp>
#include <ballast/topology/union_find.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

namespace ballast {
namespace {

// A pixel with n arcs is n - 1 saddles. Saddle k joins arc k to arc 0, and gap k to gap 0.
struct Saddle {
  Index pixel;
  std::uint8_t lower_mask;
  std::uint8_t arc;
};

// Maps pixels to consecutive labels, in a byte per pixel so that it stays in the cache.
class ExtremumLabels {
 public:
  explicit ExtremumLabels(size_t pixel_count)
      : low_bits_(pixel_count), last_labels_(pixel_count / 64) {}

  // Each call must have a greater `pixel` and the next `label`.
  void add(Index pixel, Index label) {
    low_bits_[pixel] = static_cast<std::uint8_t>(label % 64 + 64);
    last_labels_[pixel / 64] = label;
  }

  // Returns 0 if `pixel` was not added.
  [[nodiscard]] Index get(Index pixel) const {
    const Index last_label = last_labels_[pixel / 64];
    return low_bits_[pixel] == 0 ? 0 : last_label - (last_label - low_bits_[pixel]) % 64;
  }

 private:
  std::vector<std::uint8_t> low_bits_;
  std::vector<Index> last_labels_;  // Of each block of 64 pixels.
};

// Pixels are indexed in the padded image. Its border is a single superlevel component.
class CubicalFiltration2d {
 public:
  CubicalFiltration2d(std::span<const double> values, size_t width)
      : values_(values),
        stride_(static_cast<Index>(width + 2)),
        neighbour_offsets_{-1U,     -stride_ - 1, -stride_, 1 - stride_, 1, stride_ + 1,
                           stride_, stride_ - 1,  0},
        lower_masks_(compute_lower_masks(values, width)) {}

  std::vector<Bars> compute_bars() && {
    find_saddles();
    std::vector<Index> order = argsort(saddle_values_);
    std::vector<Bars> bars(2);
    bars[0] = merge_components<false>(order);
    std::ranges::reverse(order);
    bars[1] = merge_components<true>(order);
    std::ranges::reverse(bars[1]);
    return bars;
  }

 private:
  // Calls `visit(pixel, value)` on the pixels of the image that `FlagPixels` flags.
  template <MaskOctet (*FlagPixels)(MaskOctet), class Visitor>
  void for_each_pixel(const Visitor& visit) const {
    const size_t width = stride_ - 2;
    size_t row_begin = stride_ + 1;  // In the padded image.
    size_t value_begin = 0;          // Of the same row in `values_`.
    for (size_t begin = 0; begin < lower_masks_.size(); begin += 64) {
      std::uint64_t bits = 0;
      for (size_t i = 0; i < 64; i += 8) {
        // The multiplication gathers the lowest bit of each byte in the highest byte.
        constexpr std::uint64_t factor =
            std::endian::native == std::endian::little ? 0x0102040810204080 : 0x8040201008040201;
        MaskOctet masks = 0;
        std::memcpy(&masks, &lower_masks_[begin + i], sizeof(masks));
        bits |= (FlagPixels(masks) >> 7) * factor >> 56 << i;
      }
      for (; bits != 0; bits &= bits - 1) {
        const size_t pixel = begin + std::countr_zero(bits);
        for (; pixel >= row_begin + stride_; row_begin += stride_) value_begin += width;
        const size_t x = pixel - row_begin;
        if (x < width && value_begin < values_.size())
          visit(static_cast<Index>(pixel), values_[value_begin + x]);
      }
    }
  }

  void find_saddles() {
    saddles_.reserve(values_.size() / 3);  // Enough for white noise.
    saddle_values_.reserve(saddles_.capacity());
    for_each_pixel<flag_saddles>([&](Index pixel, double value) {
      const std::uint8_t lower_mask = lower_masks_[pixel];
      for (std::uint8_t arc = 1; arc < lower_link_table[lower_mask].arc_count; ++arc) {
        saddles_.emplace_back(pixel, lower_mask, arc);
        saddle_values_.push_back(value);
      }
    });
  }

  // Replaces each of `pixels` by the extremum to which `steps` leads. `steps` is indexed by lower
  // mask, and is 0 for extrema.
  void trace_paths(std::span<Index> pixels, const std::array<Index, 256>& steps) const {
    const auto get_step = [&](Index pixel) { return steps[lower_masks_[pixel]]; };
    // Most paths are short. Advancing all by two steps at a time avoids a mispredicted branch for
    // each.
    constexpr size_t max_round_count = 12;
    size_t moved_count = pixels.size();
    for (size_t round = 0; round < max_round_count && 8 * moved_count > pixels.size(); ++round) {
      moved_count = 0;
      for (Index& pixel : pixels) {
        pixel += get_step(pixel);
        const Index step = get_step(pixel);
        pixel += step;
        moved_count += size_t{step != 0};
      }
    }
    // Paths may share most of their pixels. Memoising them bounds the cost, but needs more memory.
    size_t step_count = 0;
    size_t path = 0;
    for (; path < pixels.size() && step_count < lower_masks_.size(); ++path) {
      for (Index& pixel = pixels[path]; get_step(pixel) != 0; ++step_count)
        pixel += get_step(pixel);
    }
    if (path == pixels.size()) return;
    UnionFind basins(lower_masks_.size());
    for (Index& pixel : pixels.subspan(path)) {
      for (pixel = basins.find(pixel); get_step(pixel) != 0; pixel = basins.find(pixel))
        basins.attach(pixel, pixel + get_step(pixel));
    }
  }

  // Returns the bars of the sublevel or superlevel components, and keeps the `saddles` that merge
  // none. These are indices into `saddles_`, in the order of that filtration.
  template <bool IsSuperlevel>
  Bars merge_components(std::vector<Index>& saddles) {
    ExtremumLabels labels(lower_masks_.size());
    std::vector<double> extrema{infinity};  // The border has label 0.
    extrema.reserve(saddles.size() + 2);
    for_each_pixel<flag_extrema<IsSuperlevel>>([&](Index pixel, double value) {
      labels.add(pixel, static_cast<Index>(extrema.size()));
      extrema.push_back(value);
    });
    const auto get_step = [&](size_t lower_mask, size_t arc) {
      const LowerLink& link = lower_link_table[lower_mask];
      return neighbour_offsets_[(IsSuperlevel ? link.upper_directions
                                              : link.lower_directions)[arc]];
    };
    std::array<Index, 256> steps{};
    for (size_t mask = 0; mask < steps.size(); ++mask) steps[mask] = get_step(mask, 0);
    std::vector<Index> endpoints(2 * saddles.size());
    for (size_t i = 0; i < saddles.size(); ++i) {
      const Saddle saddle = saddles_[saddles[i]];
      endpoints[2 * i] = saddle.pixel + steps[saddle.lower_mask];
      endpoints[2 * i + 1] = saddle.pixel + get_step(saddle.lower_mask, saddle.arc);
    }
    trace_paths(endpoints, steps);
    for (Index& endpoint : endpoints) endpoint = labels.get(endpoint);

    UnionFind components(extrema.size());
    const auto is_older = [&](Index a, Index b) {
      return IsSuperlevel ? extrema[a] > extrema[b] : extrema[a] < extrema[b];
    };
    Bars bars;
    bars.reserve(extrema.size());
    size_t kept_count = 0;
    for (size_t i = 0; i < saddles.size(); ++i) {
      const Index dying_root = components.merge(endpoints[2 * i], endpoints[2 * i + 1], is_older);
      if (dying_root == invalid_index) {
        saddles[kept_count++] = saddles[i];
      } else if (IsSuperlevel) {
        add_bar(bars, saddle_values_[saddles[i]], extrema[dying_root]);
      } else {
        add_bar(bars, extrema[dying_root], saddle_values_[saddles[i]]);
      }
    }
    saddles.resize(kept_count);
    if (!IsSuperlevel) bars.push_back({extrema[components.find(1)], infinity});
    return bars;
  }

  std::span<const double> values_;
  Index stride_;
  std::array<Index, 9> neighbour_offsets_;  // Indexed by direction; modulo 2^32.
  std::vector<std::uint8_t> lower_masks_;
  std::vector<Saddle> saddles_;
  std::vector<double> saddle_values_;
};

}  // namespace

std::vector<Bars> compute_cubical_bars_2d(std::span<const double> values, size_t width) {
  return CubicalFiltration2d(values, width).compute_bars();
}

}  // namespace ballast
