#include "program/cli_fixture.hpp"

#include <ballast/core/random.hpp>
#include <ballast/formats/hdf5/tree_file.hpp>

#include <fmt/core.h>
#include <sys/wait.h>

#include <cmath>
#include <cstdlib>
#include <sstream>

namespace ballast::testing {
namespace {

StringVector split_string(const std::string& text, char separator) {
  StringVector parts;
  std::istringstream in(text + separator);
  for (std::string part; std::getline(in, part, separator);) parts.push_back(part);
  return parts;
}

}  // namespace

std::filesystem::path get_source_directory() { return BALLAST_SOURCE; }
std::string get_program_path() { return BALLAST_PROGRAM; }
std::string get_launcher_prefix() { return LAUNCHER; }

ProcessResult CliFixture::run_shell(const std::string& command) const {
  // MPI launchers that share a temporary directory can delete each other's session files.
  const std::string command_line = fmt::format(
      "cd '{0}' && export OMPI_MCA_orte_tmpdir_base='{0}' && ({1}) </dev/null >.out 2>.err",
      get_path().string(), command);
  const int wait_status = std::system(command_line.c_str());  // NOLINT(bugprone-command-processor)
  return {WEXITSTATUS(wait_status), read_file(get_path() / ".out"), read_file(get_path() / ".err")};
}

ProcessResult CliFixture::try_run(const std::string& arguments, size_t rank_count) const {
  // Other tests run concurrently, so idle threads must not spin. The timeout turns a hang into a
  // failure.
  return run_shell(fmt::format("timeout 200 {} '{}' {}",
                               rank_count == 0 ? "" : fmt::format("{} {}", LAUNCHER, rank_count),
                               get_program_path(), arguments));
}

ProcessResult CliFixture::run(const std::string& arguments, size_t rank_count) const {
  ProcessResult result = try_run(arguments, rank_count);
  BOOST_REQUIRE_MESSAGE(result.exit_status == 0, arguments << " exited with status "
                                                           << result.exit_status << ": "
                                                           << result.err);
  return result;
}

void CliFixture::check_fails(const std::string& arguments,
                             std::initializer_list<std::string_view> expected_substrings,
                             size_t rank_count) const {
  const ProcessResult result = try_run(arguments, rank_count);
  BOOST_CHECK_MESSAGE(result.exit_status == 2, arguments << " exited with status "
                                                         << result.exit_status << ": "
                                                         << result.err);
  check_contains(result.err, expected_substrings);
  check_contains(result.err, {"ballast: "});
  BOOST_TEST(result.err.find("ballast: ") == result.err.rfind("ballast: "));
}

bool CliFixture::have_equal_results(const std::string& first_directory,
                                    const std::string& second_directory) const {
  const ProcessResult result =
      run_shell(fmt::format("'{}' --exclude-path /run {}/results.h5 {}/results.h5", H5DIFF,
                            first_directory, second_directory));
  return result.exit_status == 0 && result.out.empty() && result.err.empty();
}

void CliFixture::run_on_one_and_three_ranks(const std::string& config_path) const {
  run(fmt::format("run {} --out one", config_path));
  run(fmt::format("run {} --out three --ranks-per-task 3", config_path), 3);
  BOOST_TEST(have_equal_results("one", "three"));
}

DataTree CliFixture::read_results(const std::string& output_directory,
                                  const std::string& group) const {
  return hdf5::read_tree(
      hdf5::Group::open(get_path() / output_directory / "results.h5").open_group(group));
}

CsvRow CliFixture::read_summary_row(const std::string& output_directory, const std::string& metric,
                                    size_t case_index) const {
  for (CsvRow& row : parse_csv_rows(read_file(get_path() / output_directory / "summary.csv"))) {
    if (row["metric"] == metric && row["case"] == std::to_string(case_index)) return row;
  }
  throw std::runtime_error(
      fmt::format("no metric {} for case {} in {}", metric, case_index, output_directory));
}

double CliFixture::read_metric_mean(const std::string& output_directory, const std::string& metric,
                                    size_t case_index) const {
  return std::stod(read_summary_row(output_directory, metric, case_index).at("mean"));
}

std::vector<CsvRow> parse_csv_rows(const std::string& csv) {
  const StringVector lines = split_string(csv, '\n');
  const StringVector header = split_string(lines.at(0), ',');
  std::vector<CsvRow> rows;
  for (size_t line_index = 1; line_index < lines.size() && !lines[line_index].empty();
       ++line_index) {
    const StringVector fields = split_string(lines[line_index], ',');
    CsvRow& row = rows.emplace_back();
    for (size_t c = 0; c < header.size(); ++c) row[header[c]] = fields.at(c);
  }
  return rows;
}

void check_predictions(const std::string& csv, const DataTree& task_result) {
  const auto rows = parse_csv_rows(csv);
  StringVector predicted;
  for (const auto item_index : task_result.get_int64s("test_items"))
    predicted.push_back(rows.at(item_index).at("prediction"));
  BOOST_TEST(!predicted.empty());
  BOOST_TEST(predicted == task_result.get_strings("predictions"), boost::test_tools::per_element());
}

void skip_unless_command_succeeds(const std::string& command, std::string_view requirement) {
  const bool is_available = CliFixture().run_shell(command).exit_status == 0;
  if (!is_available) skip_test(requirement);
}

std::string make_rings_csv(size_t item_count, std::uint64_t seed, bool has_random_labels) {
  Random random{Seed(seed)};
  std::string csv = "id,label,x,y\n";
  for (size_t i = 0; i < item_count; ++i) {
    const bool is_wide = i % 2 == 0;
    const char* label =
        (has_random_labels ? random.uniform_index(2) == 0 : is_wide) ? "wide" : "narrow";
    for (int p = 0; p < 30; ++p) {
      const double angle = random.uniform(0, 6.283);
      const double radius = (is_wide ? 1.2 : 1) + 0.15 * random.normal();
      csv += fmt::format("ring{},{},{},{}\n", i, label, radius * std::cos(angle),
                         radius * std::sin(angle));
    }
  }
  return csv;
}

}  // namespace ballast::testing
