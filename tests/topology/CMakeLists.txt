find_package(hwy CONFIG REQUIRED)

ballast_test(topology
  SOURCES cech_test.cpp cubical_test.cpp distance_to_measure_test.cpp graph_test.cpp
          located_test.cpp oracles.cpp rips_test.cpp
  LIBRARIES ballast_topology gudhi_headers hwy::hwy)
# Highway's intrinsics need the optimiser, which invalidates the precompiled header.
target_compile_options(test_topology PRIVATE -O1)
set_target_properties(test_topology PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
