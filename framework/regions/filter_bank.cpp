#include <ballast/regions/filter_bank.hpp>

#include <algorithm>

namespace ballast {
namespace {

bool have_equal_input(const LinearFilter& a, const LinearFilter& b) {
  return a.is_differenced == b.is_differenced && a.axes == b.axes &&
         a.coefficients == b.coefficients;
}

// Returns the weight that most of the taps of a long filter have, or else 0.
double find_common_weight(const DoubleVector& taps) {
  constexpr size_t min_tap_count = 5;
  if (taps.size() < min_tap_count) return 0;
  DoubleVector sorted_taps = taps;
  std::ranges::sort(sorted_taps);
  const double median = sorted_taps[taps.size() / 2];
  return 2 * std::ranges::count(taps, median) > std::ssize(taps) ? median : 0;
}

// `previous` is the preceding response of the same input, or null.
FilterBank::Response make_response(const HalfSpace& shape, const FilterBank::Response* previous) {
  const LinearFilter& filter = *shape.filter;
  const double common_weight = find_common_weight(filter.taps);
  FilterBank::Response response{.filter = shape.filter,
                                .common_weight = static_cast<float>(common_weight),
                                .constant_gain = filter.compute_constant_gain(),
                                .window_hull = shape.window};
  const bool has_tap_sum = previous != nullptr && previous->common_weight != 0 &&
                           previous->filter->dilation == filter.dilation &&
                           previous->filter->taps.size() == filter.taps.size();
  for (size_t k = 0; k < filter.taps.size(); ++k) {
    if (response.common_weight != 0 && !has_tap_sum)
      response.summed_taps.push_back({filter.get_tap_offset(k), 1});
    if (filter.taps[k] == common_weight) continue;
    response.residual_taps.push_back(
        {filter.get_tap_offset(k), static_cast<float>(filter.taps[k] - common_weight)});
  }
  return response;
}

// Returns the last response of `bank`, after appending one unless it has the filter of `shape`.
FilterBank::Response& find_or_add_response(FilterBank& bank, const HalfSpace& shape) {
  const LinearFilter& filter = *shape.filter;
  if (bank.inputs.empty()) {
    bank.inputs.emplace_back();
  } else {
    FilterBank::Response& last = bank.inputs.back().responses.back();
    if (last.filter == shape.filter || *last.filter == filter) return last;
    if (!have_equal_input(*last.filter, filter)) bank.inputs.emplace_back();
  }
  FilterBank::Input& input = bank.inputs.back();
  input.max_tap_distance = std::max(
      input.max_tap_distance, static_cast<size_t>(filter.get_tap_offset(filter.taps.size() - 1)));
  return input.responses.emplace_back(
      make_response(shape, input.responses.empty() ? nullptr : &input.responses.back()));
}

}  // namespace

FilterBank make_filter_bank(std::span<const ShapeColumn<HalfSpace>> batch, double scale,
                            bool sums_excess) {
  FilterBank bank{.scale = scale, .sums_excess = sums_excess};
  for (const auto& [shape, column] : batch) {
    FilterBank::Response& response = find_or_add_response(bank, *shape);
    if (response.runs.empty() || response.runs.back().window != shape->window)
      response.runs.push_back({shape->window, bank.columns.size()});
    response.window_hull = {std::min(response.window_hull.begin, shape->window.begin),
                            std::max(response.window_hull.end, shape->window.end)};
    bank.thresholds.push_back(shape->threshold);
    bank.columns.push_back(column);
    response.runs.back().end = bank.columns.size();
  }
  return bank;
}

}  // namespace ballast
