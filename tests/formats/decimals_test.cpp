#include <ballast/core/data_tree.hpp>
#include <ballast/core/random.hpp>
#include <ballast/formats/decimals.hpp>

#include "support/support.hpp"

#include <bit>
#include <cstdlib>

#ifdef __SSE2__
namespace ballast::testing {
namespace {

// Returns how many of `numbers` the batch parser accepts, and checks their values against strtod.
size_t parse_and_verify(const StringVector& numbers, char terminator = '\n') {
  std::string text(32, '7');
  std::vector<size_t> offsets;
  for (const std::string& number : numbers) {
    offsets.push_back(text.size());
    text += number + terminator;
  }
  text.append(32, '7');
  std::vector<const char*> cells;
  cells.reserve(offsets.size());
  for (const size_t offset : offsets) cells.push_back(&text[offset]);
  DoubleVector values(2 * cells.size());
  const std::uint32_t unparsed_mask = parse_decimal_batch(cells, terminator, '.', values.data(), 2);
  for (size_t i = 0; i < cells.size(); ++i) {
    const bool is_parsed = (unparsed_mask >> i & 1) == 0;
    const double expected = std::strtod(numbers[i].c_str(), nullptr);
    if (cells[i] != &text[offsets[i]] + (is_parsed ? numbers[i].size() + 1 : 0) ||
        (is_parsed &&
         std::bit_cast<std::uint64_t>(values[2 * i]) != std::bit_cast<std::uint64_t>(expected))) {
      BOOST_FAIL(numbers[i] << " is parsed incorrectly");
    }
  }
  return cells.size() - std::popcount(unparsed_mask);
}

BOOST_AUTO_TEST_CASE(parse_decimal_batch_matches_strtod) {
  Random random(Seed(1));
  const auto make_random_digits = [&](size_t count) {
    std::string text;
    while (text.size() < count) text += static_cast<char>('0' + random.uniform_index(10));
    return text;
  };
  constexpr size_t trial_count = 500'000;
  size_t single_parsed_count = 0;
  size_t batch_parsed_count = 0;
  StringVector batch;
  for (size_t trial = 0; trial < trial_count; ++trial) {
    std::string number =
        (trial % 2 == 0 ? "-" : "") +
        (trial % 3 == 0 ? "0"
                        : make_random_digits(1 + random.uniform_index(trial % 5 == 0 ? 35 : 9)));
    if (trial % 8 != 0)
      number += '.' + std::string(random.uniform_index(4), '0') +
                make_random_digits(random.uniform_index(22));
    single_parsed_count += parse_and_verify({number});
    batch.push_back(number);
    if (batch.size() == cell_batch_size)
      batch_parsed_count += parse_and_verify(std::exchange(batch, {}), ',');
  }
  BOOST_TEST(single_parsed_count > trial_count / 2);
  BOOST_TEST(batch_parsed_count > trial_count / 2);
}

BOOST_AUTO_TEST_CASE(parse_decimal_batch_rounds_correctly_near_midpoints) {
  size_t parsed_integer_count = 0;
  size_t parsed_fraction_count = 0;
  for (const std::uint64_t base :
       {std::uint64_t{1} << 53, std::uint64_t{1} << 59, std::uint64_t{1} << 63}) {
    for (std::uint64_t step = 0; step < 4200; ++step)
      parsed_integer_count += parse_and_verify({std::to_string(base + step)});
  }
  for (const char* fraction_digits :
       {"1", "124", "125", "126", "249", "25", "251", "375", "5", "501", "75"}) {
    for (int bits = 50; bits < 54; ++bits)
      parsed_fraction_count += parse_and_verify(
          {std::to_string((std::uint64_t{1} << bits) + 1) + '.' + fraction_digits});
  }
  BOOST_TEST(parsed_integer_count > 4200U);
  BOOST_TEST(parsed_fraction_count > 11U);
}

BOOST_AUTO_TEST_CASE(parse_decimal_batch_accepts_zeros_and_boundary_lengths) {
  BOOST_TEST(parse_and_verify({"-0.000000000000000", "0.0012345678901234567", "0", "0.5"}) == 4);
  BOOST_TEST(parse_and_verify({"999999999999999", "0.0000000000001", "-0", "12."}) == 4);
}

BOOST_AUTO_TEST_CASE(parse_decimal_batch_skips_cells_with_invalid_bytes) {
  for (const std::string number : {"-10.25", "-10.2500000000000001"}) {
    BOOST_TEST(parse_and_verify({number}) == 1);
    for (int byte = 0; byte < 256; ++byte) {
      if ((byte >= '0' && byte <= '9') || byte == '\n') continue;
      for (size_t position = 0; position <= number.size(); ++position) {
        const std::string corrupted =
            std::string(number).insert(position, 1, static_cast<char>(byte));
        if (parse_and_verify({corrupted}) != 0) BOOST_FAIL(corrupted << " is accepted");
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(parse_decimal_batch_skips_other_number_formats) {
  BOOST_TEST(parse_and_verify({"", "-", ".5", "-.5", ".", "+1", "nan"}) == 0);
}

}  // namespace
}  // namespace ballast::testing
#else
BOOST_AUTO_TEST_CASE(parse_decimal_batch_requires_sse2) { ballast::testing::skip_test("SSE2"); }
#endif
