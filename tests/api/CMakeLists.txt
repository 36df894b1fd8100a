ballast_mpi_test(api
  SOURCES diagram_analyses_test.cpp fitted_clustering_test.cpp
          analyses_test.cpp distributed_analyses_test.cpp fitted_transformer_test.cpp
          permutation_test_test.cpp region_masses_test.cpp
  LIBRARIES ballast_library)

ballast_test(fitted_model
  SOURCES context_test.cpp covariates_test.cpp explanation_test.cpp fitted_model_test.cpp
          gating_ml_test.cpp sample_source_test.cpp sample_test.cpp
  LIBRARIES ballast_api)

# The preset `thread-sanitize` builds only this target.
add_executable(two_fits two_fits.cpp)
target_link_libraries(two_fits PRIVATE ballast_api)
add_test(NAME two_fits COMMAND two_fits ${CMAKE_CURRENT_BINARY_DIR})
