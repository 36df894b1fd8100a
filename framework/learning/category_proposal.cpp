#include <ballast/learning/category_proposal.hpp>
#include <ballast/measure/transforms.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <tuple>

namespace ballast {
namespace {

// Axes whose values together form a category.
struct CategoryDomain {
  size_t channel;
  std::vector<size_t> axes;
};

struct CountedCategory {
  double item_count;
  size_t domain;
  std::uint64_t hash;  // breaks ties without favouring small values
  DoubleVector values;

  bool operator<(const CountedCategory& other) const {
    return std::tie(other.item_count, domain, hash, values) <
           std::tie(item_count, other.domain, other.hash, other.values);
  }
};

std::vector<CategoryDomain> list_category_domains(const Channels& channels,
                                                  const StringVector& axis_names) {
  std::vector<CategoryDomain> domains;
  for (size_t c = 0; c < channels.size(); ++c) {
    const StringVector& axes = channels[c].axes;
    if (is_categorical(channels[c])) {
      domains.push_back({c, make_iota(axes.size())});
      continue;
    }
    for (size_t axis = 0; axis < axes.size(); ++axis) {
      if (std::ranges::contains(axis_names, axes[axis])) domains.push_back({c, {axis}});
    }
  }
  return domains;
}

std::uint64_t hash_category(std::span<const double> values) {
  std::uint64_t hash = 0;
  for (const double value : values)
    hash = Random(Seed(hash ^ std::bit_cast<std::uint64_t>(value))).next_uint64();
  return hash;
}

// Returns the categories of the local items, each weighted by the number of items that have it.
Measure count_local_categories(const DistributedItems& items, const CategoryDomain& domain) {
  Measure counts{domain.axes.size()};
  for (const Item* item : items.local_items) {
    Measure categories = project(item->get(items.channels[domain.channel].name), domain.axes);
    for (double& value : categories.coordinates) value += 0.0;  // turns -0 into 0
    binarise_weights(categories);
    append_points(counts, categories);
  }
  merge_duplicate_points(counts);
  return counts;
}

// Sums `counts` over the ranks. Each category ends on the one rank that its hash selects.
Measure reduce_category_counts(const Communicator& communicator, Measure counts) {
  if (communicator.size() == 1) return counts;
  std::vector<DoubleVector> records(communicator.size());
  for (size_t i = 0; i < counts.size(); ++i) {
    DoubleVector& destination = records[hash_category(counts.get_point(i)) % records.size()];
    destination.push_back(counts.weights[i]);
    destination.append_range(counts.get_point(i));
  }
  const DoubleVector received = exchange_values(
      communicator, [&](size_t rank, DoubleVector& values) { values.append_range(records[rank]); });
  Measure totals{counts.dimension};
  for (size_t i = 0; i < received.size(); i += totals.dimension + 1)
    totals.add(std::span(received).subspan(i + 1, totals.dimension), received[i]);
  merge_duplicate_points(totals);
  return totals;
}

void keep_most_frequent(std::vector<CountedCategory>& categories, size_t max_count) {
  std::sort(categories.begin(), categories.end());
  categories.resize(std::min(categories.size(), max_count));
}

std::vector<CountedCategory> gather_categories(const Communicator& communicator,
                                               std::span<const CategoryDomain> domains,
                                               std::span<const CountedCategory> local_categories) {
  DoubleVector records;
  for (const CountedCategory& category : local_categories) {
    records.insert(records.end(), {category.item_count, static_cast<double>(category.domain)});
    records.append_range(category.values);
  }
  records = communicator.all_gather(records);
  std::vector<CountedCategory> categories;
  for (size_t i = 0; i < records.size(); i += 2 + categories.back().values.size()) {
    const auto domain = static_cast<size_t>(records[i + 1]);
    const std::span values = std::span(records).subspan(i + 2, domains[domain].axes.size());
    categories.push_back(
        {records[i], domain, hash_category(values), {values.begin(), values.end()}});
  }
  return categories;
}

}  // namespace

std::vector<Region> propose_categories(const DistributedItems& items, size_t max_count,
                                       const StringVector& axis_names) {
  const std::vector<CategoryDomain> domains = list_category_domains(items.channels, axis_names);
  if (domains.empty() || max_count == 0) return {};
  const auto is_finite = [](double value) { return std::isfinite(value); };
  std::vector<CountedCategory> categories;
  for (size_t domain = 0; domain < domains.size(); ++domain) {
    check_stop_request(items.communicator);
    const Measure counts =
        reduce_category_counts(items.communicator, count_local_categories(items, domains[domain]));
    for (size_t i = 0; i < counts.size(); ++i) {
      const std::span values = counts.get_point(i);
      if (counts.weights[i] < 2 || !std::ranges::all_of(values, is_finite)) continue;
      categories.push_back(
          {counts.weights[i], domain, hash_category(values), {values.begin(), values.end()}});
    }
    keep_most_frequent(categories, max_count);
  }
  categories = gather_categories(items.communicator, domains, categories);
  keep_most_frequent(categories, max_count);
  // Regions of one channel are adjacent, so that a block of columns reads few channels.
  std::ranges::stable_sort(categories, {}, &CountedCategory::domain);
  std::vector<Region> regions;
  regions.reserve(categories.size());
  for (CountedCategory& category : categories) {
    const CategoryDomain& domain = domains[category.domain];
    regions.push_back({domain.channel, Categories{domain.axes, std::move(category.values)}});
  }
  return regions;
}

}  // namespace ballast
