#include "cluster/orbit_study_fixture.hpp"

using namespace ballast;
using namespace ballast::testing;

namespace {

struct MockSlurmFixture : OrbitStudyFixture {
  MockSlurmFixture() { write_file("a.yaml", tiny_config); }

  ProcessResult run_with_mocks(const std::string& commands) const {
    return run_script(mock_slurm_script + commands);
  }
  [[nodiscard]] std::string read_mock_log(const char* name) const {
    return read_file(get_path() / name);
  }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(environment_test, MockSlurmFixture)

BOOST_AUTO_TEST_CASE(submit_filters_environment_of_slurm_commands) {
  run_with_mocks(R"sh(
    export {SBATCH_WAIT,SBATCH_ARRAY_INX,SQUEUE_STATES,SCANCEL_STATE,SRUN_CPUS_PER_TASK}=dropped
    export {SLURM_JOB_ID,SLURM_MEM_PER_NODE,SLURM_MPI_TYPE,PMIX_SERVER_URI2,PMI_FD}=dropped
    export {SLURM_CONF,PMIX_MCA_gds,OMPI_MCA_btl,LOADEDMODULES}=kept
    ballast submit a.yaml --out a)sh");
  for (const char* file : {"sbatch.env", "squeue.env", "scontrol.env"}) {
    BOOST_TEST(!read_mock_log(file).contains("=dropped"));
    check_contains(read_mock_log(file), {"SLURM_CONF=kept", "PMIX_MCA_gds=kept",
                                         "OMPI_MCA_btl=kept", "LOADEDMODULES=kept"});
  }
}

BOOST_AUTO_TEST_CASE(submit_uses_sbatch_variables_as_defaults) {
  const ProcessResult result = run_with_mocks(
      "SBATCH_ACCOUNT=lab SBATCH_PARTITION=debug ballast submit a.yaml --dry-run --partition long");
  check_contains(result.out, {"#SBATCH --account=lab", "#SBATCH --partition=long"});
  BOOST_TEST(!result.out.contains("debug"));
}

BOOST_AUTO_TEST_CASE(status_queries_the_cluster_of_submitted_jobs) {
  const ProcessResult result = run_with_mocks(R"sh(
    ballast submit a.yaml --out a --sbatch=--clusters=remote,spare
    ballast status a
    ballast submit a.yaml --out a && exit 1 || test $? = 2)sh");
  check_contains(result.out, {"job 2 on remote (tasks): 1 pending"});
  check_contains(read_mock_log("calls"),
                 {"afterok:1 --kill-on-invalid-dep=yes --clusters=remote "});
}

BOOST_AUTO_TEST_CASE(submit_rolls_back_when_sbatch_fails) {
  run_with_mocks(R"sh(
    ON_SBATCH='[[ $* != *merge.sbatch ]] || exit 1' ballast submit a.yaml && exit 1 || test $? = 2)sh");
  check_contains(read_mock_log("calls"),
                 {"scancel --clusters=remote 2\nscancel --clusters=remote 1\n"});
}

BOOST_AUTO_TEST_CASE(submit_rolls_back_when_signalled_during_sbatch) {
  run_with_mocks(R"sh(
    export ON_SBATCH='[[ $* != *tasks.sbatch ]] || { kill $PPID; exec sleep 60; }'
    ballast submit a.yaml && exit 1 || test $? = 75)sh");
  check_contains(read_mock_log("calls"), {"scancel --clusters=remote 1\n"});
}

BOOST_AUTO_TEST_CASE(serial_commands_do_not_initialise_mpi) {
  // Open MPI would abort in MPI_Init, since this component does not exist.
  const ProcessResult result = run_script(R"sh(
    export OMPI_MCA_pml=absent
    ballast run a.yaml --out a >/dev/null
    PMI_SIZE=1 PMI_RANK=0 ballast merge a >/dev/null
    for rank in 0 1; do PMI_SIZE=2 PMI_RANK=$rank ballast status a; done)sh");
  BOOST_TEST(result.out == "a: 2 of 2 tasks are done; results.h5 contains all of them\n");
}

BOOST_AUTO_TEST_SUITE_END()
