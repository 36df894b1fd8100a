#include <ballast/measure/covariates.hpp>
#include <ballast/measure/fourier.hpp>
#include <ballast/regions/half_space_sampler.hpp>
#include <ballast/regions/linear_filter.hpp>
#include <ballast/regions/rule_formatter.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <tuple>

namespace ballast {
namespace {

constexpr size_t thresholds_per_family = 4;
constexpr size_t max_combined_axis_count = 9;
constexpr std::array<size_t, 4> long_filter_tap_counts{6, 9, 9, 15};
// Long filters with one input and dilation share the sum of their taps.
constexpr size_t long_filters_per_dilation = 4;

// The probabilities of the choices in sampling a filter.
struct FilterDistribution {
  double channel_weight;  // proportional to the channel's number of filters
  double long_filter;     // as opposed to a difference of order 0, 1 or 2
  double differencing;    // of a long filter
  double long_filter_window;
  double short_filter_window;
  double excess_odds_factor;
};

constexpr FilterDistribution series_distribution{4, 0.43, 0.3, 0.2, 0.55, 1};
// A spectrum is not shift-invariant, and its peaks are told apart by their heights.
constexpr FilterDistribution spectrum_distribution{1, 0.2, 0, 0.5, 0.75, 3};

const FilterDistribution& get_filter_distribution(const Channel& channel) {
  return is_amplitude_spectrum(channel) ? spectrum_distribution : series_distribution;
}

// Returns an integer in [1, `max_value`] whose logarithm is about uniform.
size_t sample_log_uniform(double max_value, Random& random) {
  return static_cast<size_t>(std::pow(std::floor(std::max(max_value, 1.0)) + 1, random.uniform()));
}

double round_to_decimals(double value, double power_of_ten) {
  return std::round(value * power_of_ten) / power_of_ten;
}

// Returns the mean absolute deviation from the mean of the coordinate `axis`.
double compute_axis_deviation(const Measure& sample, size_t axis) {
  const auto count = static_cast<double>(sample.size());
  const double origin = sample.get_point(0)[axis];
  double mean = 0;
  for (size_t i = 0; i < sample.size(); ++i) mean += (sample.get_point(i)[axis] - origin) / count;
  double deviation = 0;
  for (size_t i = 0; i < sample.size(); ++i)
    deviation += std::abs(sample.get_point(i)[axis] - origin - mean) / count;
  return deviation;
}

// Samples the families of one channel.
class FamilySampler {
 public:
  FamilySampler(size_t channel_index, const Channel& channel, const Measure& sample,
                double mean_point_count, const RegionSamplerOptions& options, Seed seed)
      : channel_index_(channel_index),
        step_count_(mean_point_count),
        distribution_(get_filter_distribution(channel)),
        random_(seed) {
    const double excess_odds = distribution_.excess_odds_factor * options.excess_fraction;
    excess_probability_ = excess_odds / (excess_odds + 1 - options.excess_fraction);
    for (size_t axis = 0; axis < sample.dimension && sample.size() > 0; ++axis) {
      deviations_.push_back(compute_axis_deviation(sample, axis));
      if (std::isnormal(deviations_.back())) varying_axes_.push_back(axis);
    }
    for (const Weighting weighting : options.weightings) {
      if (weighting != Weighting::persistence || is_diagram(channel.kind))
        weightings_.push_back(weighting);
    }
  }

  [[nodiscard]] bool can_sample() const { return !varying_axes_.empty() && !weightings_.empty(); }

  void add_half_spaces(size_t count) {
    remaining_count_ = count;
    while (remaining_count_ > 0) {
      const size_t axis_count = 1 + sample_log_uniform(max_combined_axis_count - 1, random_);
      add_family(sample_input(axis_count, true), sample_weighting(), {});
    }
  }

  void add_filters(size_t count) {
    remaining_count_ = count;
    while (remaining_count_ > 0) {
      if (random_.uniform() < distribution_.long_filter) {
        add_long_filters();
      } else {
        add_short_filter();
      }
    }
  }

  std::vector<HalfSpaceFamily> finish() && {
    // Filters with equal tap counts and dilations share a sum, and similar ones help the kernel's
    // branch prediction.
    std::ranges::stable_sort(families_, {}, [](const HalfSpaceFamily& family) {
      const LinearFilter& filter = *family.filter;
      return std::tuple_cat(
          std::tie(family.weighting, filter.axes, filter.is_differenced, filter.coefficients),
          std::tuple(filter.taps.size(), filter.dilation, family.window.end - family.window.begin));
    });
    return std::move(families_);
  }

 private:
  // Combines random axes in units of their deviations. The largest coefficient is 1 or -1.
  LinearFilter sample_input(size_t axis_count, bool has_random_magnitudes) {
    LinearFilter filter;
    double max_magnitude = 0;
    for (const size_t i : random_.sample_indices(axis_count, varying_axes_.size())) {
      const double sign = filter.axes.empty() || random_.uniform_index(2) == 0 ? 1 : -1;
      filter.axes.push_back(varying_axes_[i]);
      filter.coefficients.push_back((has_random_magnitudes ? random_.normal() : sign) /
                                    deviations_[varying_axes_[i]]);
      max_magnitude = std::max(max_magnitude, std::abs(filter.coefficients.back()));
    }
    for (double& coefficient : filter.coefficients)
      coefficient = round_to_digits(coefficient / max_magnitude, 2);
    return filter;
  }

  size_t sample_axis_count(size_t max_count) {
    return sample_log_uniform(static_cast<double>(std::min(max_count, varying_axes_.size())),
                              random_);
  }

  Weighting sample_weighting() {
    if (random_.uniform() < excess_probability_) return Weighting::excess;
    return weightings_[random_.uniform_index(weightings_.size())];
  }

  TimeWindow sample_window(double probability) {
    if (random_.uniform() >= probability) return {};
    const double min_width = std::clamp(2 / step_count_, 0.08, 0.5);
    const double width = std::pow(min_width, random_.uniform());
    const double begin = random_.uniform(-width / 2, 1 - width / 2);
    return {round_to_decimals(std::max(begin, 0.0), 1000),
            round_to_decimals(std::min(begin + width, 1.0), 1000)};
  }

  // As in MiniRocket (Dempster et al. 2021), a third of the taps are 2, and the others -1.
  void add_long_filters() {
    LinearFilter filter = sample_input(sample_axis_count(max_combined_axis_count), false);
    filter.is_differenced = random_.uniform() < distribution_.differencing;
    size_t tap_count = long_filter_tap_counts[random_.uniform_index(long_filter_tap_counts.size())];
    while (tap_count > 3 && static_cast<double>(tap_count) > step_count_ + 1) tap_count -= 3;
    filter.dilation =
        sample_log_uniform((step_count_ - 1) / static_cast<double>(tap_count - 1), random_);
    const Weighting weighting = sample_weighting();
    for (size_t f = 0; f < long_filters_per_dilation; ++f) {
      filter.taps.assign(tap_count, -1);
      for (const size_t k : random_.sample_indices(tap_count / 3, tap_count)) filter.taps[k] = 2;
      add_family(filter, weighting, sample_window(distribution_.long_filter_window));
    }
  }

  // The value, or its first or second difference at a random lag, with a random sign.
  void add_short_filter() {
    LinearFilter filter = sample_input(sample_axis_count(2), false);
    const size_t order = random_.uniform_index(3);
    filter.taps = order == 0   ? DoubleVector{1}
                  : order == 1 ? DoubleVector{-1, 1}
                               : DoubleVector{1, -2, 1};
    if (order > 0) filter.dilation = sample_log_uniform(step_count_ / 4, random_);
    if (random_.uniform_index(2) == 0) {
      for (double& factor : order == 0 ? filter.coefficients : filter.taps) factor = -factor;
    }
    const Weighting weighting = sample_weighting();
    add_family(std::move(filter), weighting, sample_window(distribution_.short_filter_window));
  }

  void add_family(LinearFilter filter, Weighting weighting, TimeWindow window) {
    const size_t threshold_count = std::min(remaining_count_, thresholds_per_family);
    if (threshold_count == 0) return;
    remaining_count_ -= threshold_count;
    const double input_scale = std::abs(filter.coefficients[0]) * deviations_[filter.axes[0]];
    families_.push_back({channel_index_, weighting,
                         std::make_shared<LinearFilter>(std::move(filter)), window, threshold_count,
                         input_scale});
  }

  size_t channel_index_;
  double step_count_;
  FilterDistribution distribution_;
  double excess_probability_ = 0;
  Random random_;
  DoubleVector deviations_;
  std::vector<size_t> varying_axes_;
  std::vector<Weighting> weightings_;
  size_t remaining_count_ = 0;
  std::vector<HalfSpaceFamily> families_;
};

}  // namespace

std::vector<HalfSpaceFamily> sample_half_space_families(const Channels& channels,
                                                        std::span<const Measure> samples,
                                                        std::span<const double> mean_point_counts,
                                                        const RegionSamplerOptions& options,
                                                        Seed seed) {
  std::vector<FamilySampler> samplers;
  DoubleVector filter_weights;
  for (size_t c = 0; c < channels.size(); ++c) {
    FamilySampler sampler(c, channels[c], samples[c], mean_point_counts[c], options, seed.with(c));
    if (is_categorical(channels[c]) || is_covariate(channels[c]) || !sampler.can_sample()) continue;
    samplers.push_back(std::move(sampler));
    filter_weights.push_back(
        channels[c].kind == Kind::series ? get_filter_distribution(channels[c]).channel_weight : 0);
  }
  const double total_weight =
      std::max(1.0, std::ranges::fold_left(filter_weights, 0.0, std::plus()));
  std::vector<HalfSpaceFamily> families;
  for (size_t s = 0; s < samplers.size(); ++s) {
    samplers[s].add_half_spaces(ceil_div(options.half_space_count, samplers.size()));
    samplers[s].add_filters(static_cast<size_t>(static_cast<double>(options.filter_count) *
                                                filter_weights[s] / total_weight));
    families.append_range(std::move(samplers[s]).finish());
  }
  return families;
}

}  // namespace ballast
