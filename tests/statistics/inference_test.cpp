#include <ballast/representations/any_representation.hpp>
#include <ballast/representations/vectorisations.hpp>
#include <ballast/statistics/bands.hpp>
#include <ballast/statistics/column_tests.hpp>
#include <ballast/statistics/permutation.hpp>
#include <ballast/statistics/row_sums.hpp>

#include "support/support.hpp"

#include <cmath>
#include <set>

using namespace ballast;
using namespace ballast::testing;

namespace {

/// A user-defined representation.
struct Height {
  double metres = 0;

  static Height average(Selection<Height> operands) {
    double sum = 0;
    for (const Height* operand : operands) sum += operand->metres;
    return {divide_as_double(sum, operands.size())};
  }
  [[nodiscard]] double distance(const Height& other, double /*p*/) const {
    return std::abs(metres - other.metres);
  }
  [[nodiscard]] double scalar_product(const Height& other) const { return metres * other.metres; }
  [[nodiscard]] DoubleVector to_vector() const { return {metres}; }
};

std::vector<LabelledItem> make_ungrouped_items(const Labelling& labels) {
  std::vector<LabelledItem> items;
  for (const size_t label : labels) items.push_back({items.size(), label, items.size()});
  return items;
}

// Returns `group_count` groups of `group_size` items each, in alternating classes.
std::vector<LabelledItem> make_replicated_items(size_t group_count, size_t group_size) {
  std::vector<LabelledItem> items(group_count * group_size);
  for (size_t i = 0; i < items.size(); ++i) items[i] = {i, i / group_size % 2, i / group_size};
  return items;
}

const Grid grid{0, 2, 21};

SampledFunction make_random_landscape(Random& random) {
  Measure diagram{2};
  for (size_t i = 0; i < 5; ++i) diagram.add({random.uniform(), random.uniform(1, 2)});
  return compute_grid_landscape(Barcode(diagram), grid, 1);
}

// Returns the fraction of 1000 seeded trials in which `run_trial` returns true. The trials are
// partitioned among the ranks. At a frequency of 5%, the standard error is 0.7 percentage points.
double estimate_frequency(const std::function<bool(const Communicator&, Seed)>& run_trial) {
  const auto world_communicator = Communicator::world();
  const auto serial_communicator = world_communicator.split(world_communicator.rank());
  size_t count = 0;
  for (size_t trial = world_communicator.rank(); trial < 1000; trial += world_communicator.size())
    count += run_trial(serial_communicator, Seed(11).with(trial)) ? 1 : 0;
  return divide_as_double(world_communicator.all_reduce_sum(count), 1000);
}

void check_near_five_percent(double frequency) {
  BOOST_TEST_MESSAGE("frequency " << frequency);
  BOOST_TEST(std::abs(frequency - 0.05) < 0.021);
}

struct SingleThreadFixture {
  ExecutionScope scope{1};
};

}  // namespace

BOOST_TEST_GLOBAL_FIXTURE(SingleThreadFixture);

BOOST_AUTO_TEST_CASE(pairwise_matrices_match_direct_computation) {
  const auto world_communicator = Communicator::world();
  const Sequence<Height> long_sequence{1100, [](size_t i) { return Height{std::sqrt(i)}; }};
  const Sequence<Height> short_sequence{2, long_sequence.get_element};
  const Matrix distances =
      compute_distance_matrix(world_communicator, long_sequence, 1).all_gather();
  const Matrix products =
      compute_gram_matrix(world_communicator, short_sequence, &long_sequence).all_gather();
  size_t mismatch_count = 0;
  for (size_t i = 0; i < long_sequence.size; ++i) {
    for (size_t j = 0; j < long_sequence.size; ++j)
      mismatch_count += distances(i, j) != std::abs(std::sqrt(i) - std::sqrt(j)) ? 1 : 0;
  }
  BOOST_TEST(mismatch_count == 0);
  BOOST_TEST(std::ranges::equal(
      products.get_row(1),
      compute_vector_matrix(world_communicator, long_sequence).all_gather().values));
}

BOOST_AUTO_TEST_CASE(compute_pairwise_matrix_holds_at_most_two_object_blocks) {
  const auto world_communicator = Communicator::world();
  for (const size_t size : {1, 2, 5, 6, 1601}) {
    // Uneven ranges; with several ranks, rank 0 gets an empty one.
    const auto get_range_begin = [&](size_t rank) {
      return rank < 2 && rank < world_communicator.size() ? 0
                                                          : size * rank / world_communicator.size();
    };
    const Range local_range{get_range_begin(world_communicator.rank()),
                            get_range_begin(world_communicator.rank() + 1)};
    using RefCountedIndex = std::pair<size_t, std::shared_ptr<int>>;
    const auto live_counter = std::make_shared<int>();
    size_t max_live_count = 0;
    const auto make_range_getter = [&](Range range) {
      return [&, range](size_t i) {
        if (i < range.begin || i >= range.end)
          throw std::logic_error("index is outside the fetched range");
        return RefCountedIndex(i, live_counter);
      };
    };
    const Sequence<RefCountedIndex> objects{size, make_range_getter(local_range), local_range,
                                            make_range_getter};
    const DistributedMatrix matrix = compute_pairwise_matrix<RefCountedIndex>(
        world_communicator, objects, nullptr,
        [&](const RefCountedIndex& a, const RefCountedIndex& b) {
          max_live_count = std::max<size_t>(max_live_count, live_counter.use_count() - 1);
          return static_cast<double>(a.first * 10'000 + b.first);
        });
    BOOST_TEST(max_live_count <= PairwiseComputation::max_row_block_size +
                                     PairwiseComputation::max_column_block_size);
    BOOST_TEST(matrix.local_block.values.size() == local_range.size() * size);
    DoubleVector expected;
    for (size_t i = 0; i < size * size; ++i)
      expected.push_back(static_cast<double>(std::max(i / size, i % size) * 10'000 +
                                             std::min(i / size, i % size)));
    BOOST_CHECK(matrix.all_gather().values == expected);
    const size_t last = size - 1;
    if (size > 1)
      BOOST_TEST(matrix.fetch_submatrix({0, last}).values ==
                 (DoubleVector{0, expected[last], expected[last], expected.back()}));
    std::erase(expected, 0);
    std::ranges::nth_element(expected, expected.begin() + std::ssize(expected) / 2);
    BOOST_TEST(matrix.compute_positive_median().value_or(-1) ==
               (size == 1 ? -1 : expected[expected.size() / 2]));
  }
}

BOOST_AUTO_TEST_CASE(permutation_test_rejects_nan_statistic) {
  const Sequence<Height> heights{4, [](size_t i) { return Height{i == 0 ? not_a_number : 1}; }};
  BOOST_CHECK_THROW(permutation_test(Communicator::world(),
                                     {make_replicated_items(4, 1), 9, Seed(2)}, heights, 2),
                    std::runtime_error);
}

BOOST_AUTO_TEST_CASE(permutation_test_matches_full_enumeration_with_ties) {
  const auto world_communicator = Communicator::world();
  // Tenths are not exact in binary, so equal sums round differently.
  const std::vector<int> tenths{1, 2, 3, 3, 4, 7, 5, 6};
  std::vector<Height> heights;
  std::vector<AnyRepresentation> representations;
  for (const int value : tenths)
    representations.push_back(AnyRepresentation::from_value(heights.emplace_back(value / 10.0)));
  for (const Labelling& observed :
       {Labelling{0, 1, 0, 1, 0, 1, 0, 1}, Labelling{0, 0, 1, 0, 2, 1, 2, 1}}) {
    // Exact integer arithmetic: all class sizes divide 12.
    const auto compute_exact_statistics = [&](const Labelling& labels) {
      const auto compute_weight = [&](size_t i, size_t g, size_t h) {
        return (int{labels[i] == g} - int{labels[i] == h}) * std::int64_t{12} /
               std::ranges::count(labels, labels[i]);
      };
      std::array<std::int64_t, 2> sums{};
      for (size_t g = 0; g <= std::ranges::max(labels); ++g) {
        for (size_t h = 0; h < g; ++h) {
          for (size_t ij = 0; ij < 64; ++ij) {
            const auto pair_weight = compute_weight(ij / 8, g, h) * compute_weight(ij % 8, g, h);
            sums[0] += pair_weight * tenths[ij / 8] * tenths[ij % 8];
            sums[1] -= pair_weight * std::abs(tenths[ij / 8] - tenths[ij % 8]);
          }
        }
      }
      return sums;
    };
    Labelling labels = observed;
    std::ranges::sort(labels);
    double labelling_count = 0, means_exceedance_count = 0, energy_exceedance_count = 0;
    do {
      ++labelling_count;
      means_exceedance_count +=
          compute_exact_statistics(labels)[0] >= compute_exact_statistics(observed)[0] ? 1 : 0;
      energy_exceedance_count +=
          compute_exact_statistics(labels)[1] >= compute_exact_statistics(observed)[1] ? 1 : 0;
    } while (std::ranges::next_permutation(labels).found);

    const Relabellings relabellings(make_ungrouped_items(observed), 999, Seed(2));
    const auto objects = Sequence<Height>::of(heights);
    for (const double p : {2, 1}) {
      const TestResult result = permutation_test(world_communicator, relabellings, objects, p);
      BOOST_TEST(result.p_value == means_exceedance_count / labelling_count);
      BOOST_TEST(std::abs(result.statistic -
                          std::sqrt(compute_exact_statistics(observed)[0]) / 120) < 1e-12);
      BOOST_TEST(permutation_test(world_communicator, relabellings,
                                  Sequence<AnyRepresentation>::of(representations), p)
                     .null_distribution == result.null_distribution);
    }
    BOOST_TEST(permutation_test(world_communicator, relabellings, objects, 1, {}).p_value ==
               energy_exceedance_count / labelling_count);
  }
}

BOOST_AUTO_TEST_CASE(relabellings_permute_whole_groups) {
  const Relabellings relabellings(make_replicated_items(6, 2), 19, Seed(2));
  std::set<Labelling> distinct_labellings;
  for (size_t k = 0; k < relabellings.size(); ++k) {
    distinct_labellings.insert(relabellings[k]);
    for (size_t i = 0; i < 12; i += 2) BOOST_TEST(relabellings[k][i] == relabellings[k][i + 1]);
  }
  BOOST_TEST(distinct_labellings.size() == 20);
}

BOOST_AUTO_TEST_CASE(permutation_test_p_value_is_never_zero) {
  const Sequence<Height> separated_heights{
      60, [](size_t i) { return Height{divide_as_double(i % 2, 1)}; }};
  const Relabellings random_relabellings(make_replicated_items(60, 1), 99, Seed(2));
  BOOST_TEST(
      permutation_test(Communicator::world(), random_relabellings, separated_heights, 2).p_value ==
      0.01);
}

BOOST_AUTO_TEST_CASE(relabellings_reject_group_with_two_labels) {
  const std::vector<LabelledItem> mixed_label_items{{0, 0, 0}, {1, 1, 0}, {2, 1, 2}};
  check_throws_input_error([&] { (void)Relabellings(mixed_label_items, 9, Seed(2)); },
                           {"permuted by group"});
}

BOOST_AUTO_TEST_CASE(permutation_test_has_nominal_type_1_error_rate) {
  // The two items of each group are equal, which would inflate the type I error of an item-level
  // test.
  const auto items = make_replicated_items(16, 2);
  for (const bool has_mean : {true, false}) {
    check_near_five_percent(
        estimate_frequency([&](const Communicator& serial_communicator, Seed seed) {
          Random random(seed);
          std::vector<SampledFunction> curves;
          while (curves.size() < items.size())
            curves.insert(curves.end(), 2, make_random_landscape(random));
          return permutation_test(serial_communicator, {items, 99, seed.with("labels")},
                                  Sequence<SampledFunction>::of(curves), 2, {has_mean, has_mean})
                     .p_value <= 0.05;
        }));
  }
}

BOOST_AUTO_TEST_CASE(test_columns_detects_shift_at_nominal_family_wise_error_rate) {
  const auto items = make_replicated_items(24, 1);
  check_near_five_percent(
      estimate_frequency([&](const Communicator& serial_communicator, Seed seed) {
        Random random(seed);
        Matrix matrix{items.size(), 12};
        for (const LabelledItem& item : items) {
          matrix.values.insert(matrix.values.end(),
                               {random.normal() + (item.stratum == 1 ? 9 : 0), 0.1});
          for (size_t j = 2; j < matrix.column_count; ++j) matrix.values.push_back(random.normal());
        }
        const DoubleVector p_values =
            test_columns(serial_communicator, {items, 99, seed.with("labels")}, matrix).p_values;
        BOOST_TEST((p_values[0] <= 0.02 && p_values[1] == 1));
        return *std::min_element(p_values.begin() + 1, p_values.end()) <= 0.05;
      }));
}

BOOST_AUTO_TEST_CASE(compute_row_sums_matches_naive_loop_bitwise) {
  Random random(Seed(4));
  Matrix matrix{300, 71};
  while (matrix.values.size() < matrix.row_count * matrix.column_count)
    matrix.values.push_back(random.normal());
  std::vector<RowIndexList> row_lists{
      {}, {299}, make_iota<std::uint32_t>(matrix.row_count), RowIndexList(500)};
  for (std::uint32_t& row : row_lists.back())
    row = checked_cast<std::uint32_t>(random.uniform_index(matrix.row_count));
  std::ranges::sort(row_lists.back());
  DoubleVector expected(row_lists.size() * matrix.column_count);
  for (size_t entry_index = 0; entry_index < expected.size(); ++entry_index) {
    for (const size_t row : row_lists[entry_index / matrix.column_count])
      expected[entry_index] += matrix(row, entry_index % matrix.column_count);
  }
  BOOST_TEST(compute_row_sums(matrix, row_lists).values == expected);
}

BOOST_AUTO_TEST_CASE(confidence_bands_have_nominal_coverage) {
  // The maximum of 5 tent functions exceeds t unless each bar is born after x - t or dies before x
  // + t.
  DoubleVector true_mean(grid.count);
  const Grid heights{0, 1, 2000};
  for (size_t i = 0; i < grid.count * heights.count; ++i) {
    const double x = grid.get_node(i / heights.count),
                 t = heights.get_cell_centre(i % heights.count);
    const double exceedance_probability =
        std::clamp(x - t, 0.0, 1.0) * std::clamp(2 - x - t, 0.0, 1.0);
    true_mean[i / heights.count] +=
        (1 - std::pow(1 - exceedance_probability, 5)) * heights.get_cell_width();
  }
  const auto compute_miss_rate = [&](size_t group_count) {
    const auto items = make_replicated_items(group_count, 2);
    return estimate_frequency([&](const Communicator& serial_communicator, Seed seed) {
      Random random(seed);
      std::vector<SampledFunction> curves;
      while (curves.size() < items.size())
        curves.insert(curves.end(), 2, make_random_landscape(random));
      const DistributedMatrix matrix =
          compute_vector_matrix(serial_communicator, Sequence<SampledFunction>::of(curves));
      const ConfidenceBand band =
          compute_confidence_bands(matrix, {&items, 1}, 0.95, 199, seed.with("band"))[0];
      return SampledFunction::from_vector(band.mean).distance(
                 SampledFunction::from_vector(true_mean), infinity) > band.half_width;
    });
  };
  check_near_five_percent(compute_miss_rate(60));
  // With few groups the band is conservative.
  for (const size_t group_count : {4, 8}) {
    const double miss_rate = compute_miss_rate(group_count);
    BOOST_TEST((0 < miss_rate && miss_rate <= 0.05));
  }
}

BOOST_AUTO_TEST_CASE(energy_test_caps_infinite_distances) {
  const auto world_communicator = Communicator::world();
  const DistributedMatrix matrix = DistributedMatrix::from_rows(
      world_communicator, own_share(world_communicator, 20), [](size_t i) {
        DoubleVector row(20);
        for (size_t j = 0; j < row.size(); ++j) row[j] = (i + j) % 2 == 0 ? 0 : infinity;
        return row;
      });
  BOOST_TEST(test_energy({make_replicated_items(20, 1), 99, Seed(1)}, matrix).p_value == 0.01);
}
