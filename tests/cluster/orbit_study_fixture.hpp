#pragma once

#include "program/cli_fixture.hpp"

#include <set>

namespace ballast::testing {

/// A CliFixture with a.yaml: two sweep points of six tasks each, whose diagrams span several
/// chunks.
struct OrbitStudyFixture : CliFixture {
  OrbitStudyFixture();

  /// Checks that the results in `output_directory` equal those of a single-threaded run with a
  /// separate cache.
  void check_equals_serial_run(const std::string& output_directory,
                               const std::string& overrides = "") const;
  /// Returns the files with `extension` under `directory`, recursively.
  [[nodiscard]] std::set<std::filesystem::path> find_files(const std::string& directory,
                                                           const std::string& extension) const;
  /// Runs `commands` in bash, with `ballast` on the PATH. `wait_until CONDITION` polls until the
  /// condition holds. Any failing command fails the test.
  ProcessResult run_script(const std::string& commands) const;
};

/// Overrides that reduce a.yaml to one fit of many rounds.
inline constexpr const char* long_fit_overrides =
    " --set 'sweep={}' --set evaluation=holdout --set 'model={type: trees, boxes: 200, rounds: "
    "2000, early_stopping: false}'";

/// A config of two tasks that take milliseconds.
inline constexpr const char* tiny_config = R"(
dataset: {type: orbits, per_class: 4, points: 20, rates: [2.5, 4.3]}
model: {type: bba, rounds: 2}
evaluation: {type: cross_validation, folds: 2}
)";

/// A prefix for `run_script` that mocks SLURM's commands. The mocks log their arguments to `calls`
/// and their environment to NAME.env. Jobs get the ids 1, 2... on the cluster `remote` and stay in
/// the queue while the file `queued` exists. sbatch first runs $ON_SBATCH.
inline constexpr const char* mock_slurm_script = R"sh(
  mkdir -p mocks
  cat >mocks/sbatch <<'END'
#!/bin/bash
name=${0##*/}
echo "$name $*" >>calls
env >"$name.env"
case $name in
  sbatch) eval "${ON_SBATCH-}"; touch queued; echo "$(grep -c ^sbatch calls);remote" ;;
  squeue) [[ ! -e queued || $* != *--clusters=remote* ]] || seq -f '%g PENDING' 9 ;;
esac
END
  chmod +x mocks/sbatch
  for name in squeue scancel scontrol; do ln -sf sbatch "mocks/$name"; done
  PATH=$PWD/mocks:$PATH
)sh";

}  // namespace ballast::testing
