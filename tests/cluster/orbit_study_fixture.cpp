#include "cluster/orbit_study_fixture.hpp"

#include <fmt/core.h>

namespace ballast::testing {

namespace fs = std::filesystem;

OrbitStudyFixture::OrbitStudyFixture() {
  write_file("a.yaml", R"(
dataset: {type: orbits, per_class: 30, points: 200, rates: [2.5, 4.0, 4.3]}
pipeline: [{type: cech, dimensions: [0, 1]}, birth_persistence]
model: {type: bba, rounds: 6, centre_count: 12, radii: 5}
evaluation: {type: cross_validation, folds: 3, repeats: 2}
sweep: {model.regions: [balls, rectangles]}
)");
}

void OrbitStudyFixture::check_equals_serial_run(const std::string& output_directory,
                                                const std::string& overrides) const {
  run("run a.yaml --threads 1 --out serial/out --overwrite " + overrides);
  BOOST_TEST(have_equal_results("serial/out", output_directory));
}

std::set<fs::path> OrbitStudyFixture::find_files(const std::string& directory,
                                                 const std::string& extension) const {
  std::set<fs::path> files;
  std::error_code ignored_error;
  for (const auto& entry :
       fs::recursive_directory_iterator(get_path() / directory, ignored_error)) {
    if (entry.path().extension() == extension) files.insert(entry.path());
  }
  return files;
}

ProcessResult OrbitStudyFixture::run_script(const std::string& commands) const {
  write_file("script.sh", fmt::format(R"(set -eu
trap 'echo "failed: $BASH_COMMAND" >&2' ERR
export PATH='{}':$PATH
launcher=({})
wait_until() {{ for _ in {{1..4000}}; do eval "$1" && return; sleep 0.02; done; echo "timeout: $1" >&2; exit 1; }}
{})",
                                      fs::path(get_program_path()).parent_path().string(),
                                      get_launcher_prefix(), commands));
  ProcessResult result = run_shell("timeout 250 bash script.sh");
  BOOST_REQUIRE_MESSAGE(result.exit_status == 0, result.out << result.err);
  return result;
}

}  // namespace ballast::testing
