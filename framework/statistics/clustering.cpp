#include <ballast/core/summation.hpp>
#include <ballast/core/threads.hpp>
#include <ballast/statistics/clustering.hpp>

#include <algorithm>
#include <cmath>

namespace ballast {
namespace {

using ClusterAssignments = std::vector<size_t>;

constexpr size_t max_cluster_pass_count = 300;
// A move must lower the cost by this fraction, so that rounding errors cannot cause a cycle.
constexpr double min_cluster_cost_reduction = 1e-12;

double compute_cluster_cost(double distance, ClusterMethod method) {
  return method == ClusterMethod::k_means ? distance * distance : distance;
}

std::vector<size_t> count_cluster_sizes(std::span<const size_t> assignments) {
  std::vector<size_t> sizes(std::ranges::max(assignments) + 1);
  for (const size_t cluster : assignments) ++sizes[cluster];
  return sizes;
}

// Greedy k-means++: each centre is the best of a few that are drawn in proportion to their cost.
std::vector<size_t> choose_initial_centres(const Matrix& distances, ClusterMethod method,
                                           size_t cluster_count, Random& random) {
  const size_t size = distances.row_count;
  const size_t trial_count = 2 + static_cast<size_t>(std::log(cluster_count));
  std::vector<size_t> centres;
  DoubleVector costs(size, infinity);
  const auto draw_object = [&] {
    if (centres.empty()) return random.uniform_index(size);
    double remaining_cost = random.uniform() * sum_sequentially(costs);
    for (size_t i = 0; i < size; ++i) {
      remaining_cost -= costs[i];
      if (remaining_cost < 0) return i;
    }
    // The remaining objects may be at distance 0, but a centre must not repeat.
    size_t index = 0;
    while (std::ranges::contains(centres, index)) ++index;
    return index;
  };
  while (centres.size() < cluster_count) {
    size_t best_centre = 0;
    DoubleVector best_costs;
    for (size_t trial = 0; trial < (centres.empty() ? 1 : trial_count); ++trial) {
      const size_t centre = draw_object();
      DoubleVector new_costs(size);
      for (size_t i = 0; i < size; ++i)
        new_costs[i] = std::min(costs[i], compute_cluster_cost(distances(centre, i), method));
      new_costs[centre] = 0;
      if (trial > 0 && sum_sequentially(new_costs) >= sum_sequentially(best_costs)) continue;
      best_centre = centre;
      best_costs = std::move(new_costs);
    }
    centres.push_back(best_centre);
    costs = std::move(best_costs);
  }
  return centres;
}

struct NearestCentres {
  ClusterAssignments assignments;
  DoubleVector first_distances;
  DoubleVector second_distances;

  NearestCentres(const Matrix& distances, std::span<const size_t> centres)
      : assignments(distances.row_count),
        first_distances(distances.row_count, infinity),
        second_distances(distances.row_count, infinity) {
    for (size_t c = 0; c < centres.size(); ++c) {
      for (size_t i = 0; i < assignments.size(); ++i) {
        const double distance = distances(centres[c], i);
        second_distances[i] = std::min(second_distances[i], std::max(distance, first_distances[i]));
        if (distance >= first_distances[i]) continue;
        first_distances[i] = distance;
        assignments[i] = c;
      }
    }
    for (size_t c = 0; c < centres.size(); ++c) assignments[centres[c]] = c;
  }
};

struct ClusterRun {
  ClusterAssignments assignments;
  double cost = 0;
};

// The cost of a cluster is the sum of its pairs' squared distances, divided by its size.
ClusterRun run_hartigan(const Matrix& distances, std::span<const size_t> centres) {
  const size_t size = distances.row_count;
  ClusterAssignments assignments = NearestCentres(distances, centres).assignments;
  // Per cluster and object: the sum of the squared distances from the object to the members.
  std::vector<DoubleVector> sums(centres.size(), DoubleVector(size));
  DoubleVector pair_sums(centres.size());
  DoubleVector sizes(centres.size());
  const auto update_cluster = [&](size_t cluster, size_t object, double sign) {
    const std::span<const double> row = distances.get_row(object);
    pair_sums[cluster] += sign * sums[cluster][object];
    sizes[cluster] += sign;
    for (size_t i = 0; i < size; ++i) sums[cluster][i] += sign * row[i] * row[i];
  };
  const auto compute_total_cost = [&] {
    double cost = 0;
    for (size_t c = 0; c < sizes.size(); ++c) cost += pair_sums[c] / sizes[c];
    return cost;
  };
  for (size_t i = 0; i < size; ++i) update_cluster(assignments[i], i, 1);
  bool has_moved = true;
  for (size_t pass = 0; has_moved && pass < max_cluster_pass_count; ++pass) {
    throw_if_stop_requested();
    has_moved = false;
    const double min_reduction = min_cluster_cost_reduction * std::abs(compute_total_cost());
    for (size_t i = 0; i < size; ++i) {
      const size_t source = assignments[i];
      if (sizes[source] == 1) continue;
      double best_cost =
          (sums[source][i] - pair_sums[source] / sizes[source]) / (sizes[source] - 1) -
          min_reduction;
      for (size_t c = 0; c < sizes.size(); ++c) {
        const double cost = (sums[c][i] - pair_sums[c] / sizes[c]) / (sizes[c] + 1);
        if (c == source || cost >= best_cost) continue;
        best_cost = cost;
        assignments[i] = c;
      }
      if (assignments[i] == source) continue;
      update_cluster(source, i, -1);
      update_cluster(assignments[i], i, 1);
      has_moved = true;
    }
  }
  return {std::move(assignments), compute_total_cost()};
}

ClusterRun run_faster_pam(const Matrix& distances, std::vector<size_t> medoids) {
  const size_t size = distances.row_count;
  NearestCentres nearest(distances, medoids);
  double cost = sum_sequentially(nearest.first_distances);
  // Per medoid: the further change in the cost if the candidate replaces it.
  DoubleVector removal_costs(medoids.size());
  for (size_t step = 0, last_swap = 0;
       step < last_swap + size && step < max_cluster_pass_count * size; ++step) {
    throw_if_stop_requested();
    const size_t candidate = step % size;
    if (medoids[nearest.assignments[candidate]] == candidate) continue;
    std::ranges::fill(removal_costs, 0);
    double change = 0;
    for (size_t i = 0; i < size; ++i) {
      const double distance = distances(candidate, i);
      const double kept_distance = std::min(distance, nearest.first_distances[i]);
      change += kept_distance - nearest.first_distances[i];
      removal_costs[nearest.assignments[i]] +=
          std::min(distance, nearest.second_distances[i]) - kept_distance;
    }
    const auto cheapest = std::ranges::min_element(removal_costs);
    if (change + *cheapest >= -min_cluster_cost_reduction * cost) continue;
    medoids[cheapest - removal_costs.begin()] = candidate;
    nearest = NearestCentres(distances, medoids);
    cost = sum_sequentially(nearest.first_distances);
    last_swap = step;
  }
  return {std::move(nearest.assignments), cost};
}

// Renumbers the clusters by decreasing size, then by first member, and finds their medoids.
Clustering make_clustering(const Matrix& distances, ClusterMethod method,
                           std::span<const size_t> assignments) {
  std::vector<std::vector<size_t>> clusters(count_cluster_sizes(assignments).size());
  for (size_t i = 0; i < assignments.size(); ++i) clusters[assignments[i]].push_back(i);
  std::ranges::sort(clusters, [](const auto& a, const auto& b) {
    return a.size() != b.size() ? a.size() > b.size() : a.front() < b.front();
  });
  Clustering clustering{method, ClusterAssignments(assignments.size())};
  for (const std::vector<size_t>& members : clusters) {
    DoubleVector sums;
    for (const size_t i : members) {
      clustering.assignments[i] = clustering.medoids.size();
      double& sum = sums.emplace_back();
      for (const size_t j : members) sum += compute_cluster_cost(distances(i, j), method);
    }
    clustering.medoids.push_back(members[std::ranges::min_element(sums) - sums.begin()]);
    if (method == ClusterMethod::k_means) {
      clustering.variances.push_back(
          divide_as_double(sum_sequentially(sums), 2 * members.size() * members.size()));
    }
  }
  return clustering;
}

}  // namespace

DoubleVector Clustering::compute_centre_distances(std::span<const double> distances) const {
  DoubleVector result(medoids.size());
  if (method == ClusterMethod::k_medoids) {
    for (size_t c = 0; c < medoids.size(); ++c) result[c] = distances[medoids[c]];
    return result;
  }
  std::vector<size_t> sizes(medoids.size());
  for (size_t i = 0; i < assignments.size(); ++i) {
    result[assignments[i]] += distances[i] * distances[i];
    ++sizes[assignments[i]];
  }
  for (size_t c = 0; c < medoids.size(); ++c)
    result[c] = std::sqrt(std::max(0.0, divide_as_double(result[c], sizes[c]) - variances[c]));
  return result;
}

ClusterSelection select_clustering(const Communicator& communicator, const Matrix& distances,
                                   ClusterMethod method, std::span<const size_t> cluster_counts,
                                   size_t restart_count, Seed seed,
                                   const ProgressCallback& on_progress) {
  ClusterSelection selection;
  double best_silhouette = -infinity;
  for (size_t k = 0; k < cluster_counts.size(); ++k) {
    // A row is the cost, and then the assignments.
    const auto compute_run = [&](size_t restart) {
      Random random(seed.with(cluster_counts[k]).with(restart));
      const auto centres = choose_initial_centres(distances, method, cluster_counts[k], random);
      const ClusterRun run = method == ClusterMethod::k_means ? run_hartigan(distances, centres)
                                                              : run_faster_pam(distances, centres);
      DoubleVector row{run.cost};
      for (const size_t cluster : run.assignments) row.push_back(static_cast<double>(cluster));
      return row;
    };
    const Matrix runs = compute_replicated_matrix(
        communicator, restart_count, compute_run,
        scale_progress(on_progress, divide_as_double(k, cluster_counts.size()),
                       divide_as_double(k + 1, cluster_counts.size())));
    size_t best_run = 0;
    for (size_t r = 1; r < restart_count; ++r)
      best_run = runs(r, 0) < runs(best_run, 0) ? r : best_run;
    ClusterAssignments assignments;
    for (const double cluster : runs.get_row(best_run).subspan(1))
      assignments.push_back(static_cast<size_t>(cluster));
    selection.silhouettes.push_back(compute_mean_silhouette(distances, assignments));
    if (selection.silhouettes.back() <= best_silhouette) continue;
    best_silhouette = selection.silhouettes.back();
    selection.clustering = make_clustering(distances, method, assignments);
  }
  return selection;
}

size_t count_distinct_objects(const Matrix& distances) {
  size_t count = 0;
  for (size_t i = 0; i < distances.row_count; ++i)
    count += std::ranges::contains(distances.get_row(i).first(i), 0.0) ? 0 : 1;
  return count;
}

double compute_mean_silhouette(const Matrix& distances, std::span<const size_t> assignments) {
  const std::vector<size_t> sizes = count_cluster_sizes(assignments);
  const size_t max_ignored_size = std::max<size_t>(1, assignments.size() / (10 * sizes.size()));
  double total = 0;
  for (size_t i = 0; i < assignments.size(); ++i) {
    const size_t cluster = assignments[i];
    if (sizes[cluster] <= max_ignored_size) continue;
    DoubleVector sums(sizes.size());
    for (size_t j = 0; j < assignments.size(); ++j) sums[assignments[j]] += distances(i, j);
    const double inner = divide_as_double(sums[cluster], sizes[cluster] - 1);
    double outer = infinity;
    for (size_t c = 0; c < sizes.size(); ++c) {
      if (c != cluster && sizes[c] > max_ignored_size)
        outer = std::min(outer, divide_as_double(sums[c], sizes[c]));
    }
    if (outer == infinity) return 0;
    total += inner == outer ? 0 : (outer - inner) / std::max(inner, outer);
  }
  return divide_as_double(total, assignments.size());
}

double compute_adjusted_rand_index(std::span<const size_t> first, std::span<const size_t> second) {
  std::map<size_t, double> first_sizes;
  std::map<size_t, double> second_sizes;
  std::map<std::pair<size_t, size_t>, double> common_sizes;
  double first_pairs = 0;
  double second_pairs = 0;
  double common_pairs = 0;
  for (size_t i = 0; i < first.size(); ++i) {
    first_pairs += first_sizes[first[i]]++;
    second_pairs += second_sizes[second[i]]++;
    common_pairs += common_sizes[{first[i], second[i]}]++;
  }
  if (first_pairs == common_pairs && second_pairs == common_pairs) return 1;
  const double expected =
      divide_as_double(2 * first_pairs * second_pairs, first.size() * (first.size() - 1));
  return (common_pairs - expected) / ((first_pairs + second_pairs) / 2 - expected);
}

}  // namespace ballast
