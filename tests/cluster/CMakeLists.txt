ballast_test_suites(cluster
  SOURCES cache_test.cpp claim_test.cpp environment_test.cpp file_systems_test.cpp launch_test.cpp
          replacement_test.cpp resume_test.cpp shards_test.cpp signal_test.cpp slurm_test.cpp
          status_test.cpp submit_test.cpp two_hosts_test.cpp
  LIBRARIES test_program_support ballast_runner)
target_sources(test_cluster PRIVATE orbit_study_fixture.cpp)

# These are skipped without SLURM, root or namespaces.
set_tests_properties(cluster.slurm cluster.two_hosts cluster.file_systems PROPERTIES TIMEOUT 280)
# It mostly waits, so it starts first.
set_tests_properties(cluster.slurm PROPERTIES COST 1000)
