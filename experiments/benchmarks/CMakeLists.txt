if(BALLAST_BENCHMARKS)
  add_executable(ballast_bench
    benchmark_context.cpp
    learning_benchmarks.cpp
    main.cpp
    reading_benchmarks.cpp
    representation_benchmarks.cpp
    topology_benchmarks.cpp)
  target_link_libraries(ballast_bench PRIVATE
    ballast_datasets
    ballast_learning
    ballast_representations
    gudhi_headers
    ballast_topology)
  ballast_reuse_precompiled_header(ballast_bench numerical_pch)
endif()
