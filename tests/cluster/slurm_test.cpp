#include "cluster/orbit_study_fixture.hpp"

#include <fmt/core.h>

using namespace ballast;
using namespace ballast::testing;

namespace {

/// Runs a local SLURM cluster of two nodes with four cores each for the lifetime of the object.
struct SlurmClusterFixture : OrbitStudyFixture {
  SlurmClusterFixture() {
    skip_unless_command_succeeds(
        "test $(id -u) = 0 && PATH=$PATH:/usr/sbin which munged slurmctld slurmd sbatch",
        "root and SLURM");
    run_script(fmt::format("'{}' start slurm", cluster_script));
  }
  SlurmClusterFixture(const SlurmClusterFixture&) = delete;
  SlurmClusterFixture& operator=(const SlurmClusterFixture&) = delete;
  ~SlurmClusterFixture() { std::ignore = run_shell("'" + cluster_script + "' stop slurm"); }

  ProcessResult run_on_cluster(const std::string& commands) const {
    // The nodes share a host name, so the shared-memory transport would confuse them.
    return run_script(fmt::format(R"sh(
      export SLURM_CONF=$PWD/slurm/slurm.conf OMPI_MCA_btl=self,tcp OMPI_MCA_btl_tcp_if_include=lo
      export OMPI_MCA_pml=ob1 OMPI_MCA_mpi_yield_when_idle=1 scripts='{}'
      wait_for_empty_queue() {{ wait_until 'sleep 0.1; [[ -z $(squeue -h) ]]'; }}
      {})sh",
                                  (get_source_directory() / "slurm").string(), commands));
  }

  std::string cluster_script = get_source_directory() / "tests/cluster/local-slurm";
};

}  // namespace

BOOST_AUTO_TEST_SUITE(slurm_test)

BOOST_FIXTURE_TEST_CASE(job_array_recovers_from_cancelled_and_requeued_elements,
                        SlurmClusterFixture) {
  const std::string overrides =
      "--set 'sweep={}' --set 'model={type: trees, boxes: 200, rounds: 2000, early_stopping: "
      "false}' --set "
      "evaluation.repeats=1";
  // Each array element requests three cores, so that only one fits on a node.
  write_file("site.yaml",
             "{threads: 3, tasks_per_element: 1, memory: 1G, time: 10, setup: [export "
             "OMP_NUM_THREADS=1]}");
  const ProcessResult result = run_on_cluster(fmt::format(R"sh(
    out="it's \$HOME 100%a"
    cp a.yaml b.yaml
    submit() {{ ballast submit b.yaml --out "$out" --site site.yaml {} "$@"; }}
    submit --checkpoint 0
    submit && exit 1 || test $? = 2
    echo 'no: config' >b.yaml
    array=$(<"$out/slurm/1/tasks.job")
    scancel "${{array}}_2"
    wait_until 'ballast status "$out" | grep -q "started: .* of shard 0/3"'
    scancel --batch --signal=USR1 "${{array}}_0"
    wait_until 'grep -q "by a signal" "$out/slurm/1/tasks-0.log"'
    wait_for_empty_queue
    cat "$out/slurm/1/merge.log"
    test ! -e "$out/results.h5"
    grep -q "from its checkpoint" "$out/slurm/1/tasks-0.log"
    for node in n1 n2; do grep -q "tasks.*NodeList=$node" slurm/log/jobs.log; done
    cp a.yaml b.yaml
    submit
    wait_for_empty_queue
    test ! -e "$out/slurm/2/diagrams.job"
    mv "$out" a)sh",
                                                          overrides));
  check_contains(result.err, {"has jobs in the queue", "1 of 3 tasks are to run"});
  check_contains(result.out, {"2 of 3 tasks are done", "of shard 2/3", "_2 never started"});
  check_equals_serial_run("a", overrides);
}

BOOST_FIXTURE_TEST_CASE(sbatch_scripts_match_serial_run, SlurmClusterFixture) {
  const ProcessResult result = run_on_cluster(R"sh(
    sbatch --nodes=2 --ntasks=3 "$scripts/run.sbatch" a.yaml --out spread --ranks-per-task 3
    array=$(sbatch --parsable --array=1-3 "$scripts/run.sbatch" a.yaml --out array)
    sbatch --dependency="afterany:$array" "$scripts/merge.sbatch" array
    echo 'suite: {one: a.yaml, two: {config: a.yaml, set: [seed=2]}}' >all.yaml
    ballast submit all.yaml --out suite --nodes 2 --elements 1
    srun --ntasks=2 ballast run a.yaml --out copies && exit 1 || test $? = 2
    ballast submit a.yaml --out refused --partition none && exit 1 || test $? = 2
    wait_for_empty_queue
    cat slurm-*.out)sh");
  check_contains(result.err, {"started 2 processes", "nvalid partition"});
  BOOST_TEST_INFO_SCOPE(result.out);
  BOOST_TEST(read_results("spread", "run").get_int64("ranks") == 3);
  for (const char* output_directory : {"spread", "array", "suite/one"})
    check_equals_serial_run(output_directory);
}

BOOST_FIXTURE_TEST_CASE(jobs_are_independent_of_submitting_shell_and_launcher,
                        SlurmClusterFixture) {
  write_file("a.yaml", tiny_config);
  // Standard input is the terminal in task 0 only.
  write_file("interactive.sh", R"sh(
    set -e
    ballast --version
    ballast run a.yaml --out direct --memory 1G
    ballast run a.yaml --out again --memory 1G
    ballast submit a.yaml --out single --cache-dir single/cache --memory 2G
    ballast submit a.yaml --out pair --ranks 2 --memory 1G
    sbatch "$scripts/run.sbatch" a.yaml --out by_hand --memory 1G
    if [[ -t 0 ]]; then srun --overlap -n 2 --mpi=pmix ballast run a.yaml --out nested --memory 1G; fi)sh");
  write_file("launch",
             "#!/bin/bash\necho \"$FROM_SETUP $SLURM_CPUS_ON_NODE\" >>\"$1\"; exec \"${@:2}\"");
  const ProcessResult result = run_on_cluster(R"sh(
    chmod +x launch
    export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    unset OMP_NUM_THREADS
    script -qec 'srun -n 2 --mem=60M --mpi=pmix --pty bash interactive.sh' /dev/null

    SBATCH_PARTITION=main SBATCH_TIMELIMIT=10 SBATCH_ACCOUNT=profile \
      ballast submit a.yaml --out held --partition other --time 4:00:00 --sbatch=--hold
    squeue -h -j "$(<held/slurm/1/merge.job)" -o 'held: %P %l %a'
    SQUEUE_PARTITION=main ballast submit a.yaml --out held && exit 1 || test $? = 2
    ballast run a.yaml --out held --set seed=2 --overwrite && exit 1 || test $? = 2
    scancel $(cat held/slurm/1/*.job)
    SQUEUE_STATES=all ballast status held && exit 1 || test $? = 1

    ballast submit a.yaml --out exported --ranks 2 --sbatch=--export=NONE \
      --launcher 'srun --mpi=pmix ./launch exported.txt' \
      --setup "export FROM_SETUP=loaded PATH='$PATH' $(env | grep ^OMPI_ | xargs)"
    BALLAST_LAUNCHER=mpirun sbatch -n 1 -c 2 "$scripts/run.sbatch" a.yaml --out unbound
    BALLAST=true BALLAST_LAUNCHER='mpirun ./launch cores.txt' \
      sbatch -N 2 -n 4 --ntasks-per-node 2 -c 1 "$scripts/run.sbatch" a.yaml
    wait_for_empty_queue
    for out in single pair exported unbound; do ballast status "$out"; done
    test "$(grep -c '^loaded' exported.txt)" = 2
    test "$(grep -cx ' 2' cores.txt)" = 4)sh");
  check_contains(result.out, {"held: other 4:00:00 profile"});
  for (const char* output_directory :
       {"direct", "again", "single", "pair", "nested", "by_hand", "exported", "unbound"})
    BOOST_TEST(have_equal_results("direct", output_directory));
  BOOST_TEST(read_results("direct", "run").get_int64("ranks") == 1);
  BOOST_TEST(read_results("nested", "run").get_int64("ranks") == 2);
  BOOST_TEST(!exists(get_path() / "single/slurm/2"));
  BOOST_TEST(read_results("unbound", "run").get_int64s("threads").at(0) ==
             std::min(2, std::stoi(run_shell("env -u OMP_NUM_THREADS nproc").out)));
}

BOOST_AUTO_TEST_SUITE_END()
