# End-to-end tests of the `ballast` executable.
find_program(H5DIFF h5diff REQUIRED)
list(JOIN launcher " " launcher_line)
add_library(test_program_support STATIC cli_fixture.cpp)
target_link_libraries(test_program_support PUBLIC test_support ballast_hdf5)
target_compile_definitions(test_program_support PRIVATE
  BALLAST_PROGRAM="$<TARGET_FILE:ballast>" BALLAST_SOURCE="${PROJECT_SOURCE_DIR}"
  LAUNCHER="${launcher_line}" H5DIFF="${H5DIFF}")
ballast_reuse_precompiled_header(test_program_support test_pch)
add_dependencies(test_program_support ballast)

ballast_test_suites(program
  SOURCES analysis_signals_test.cpp api_parity_test.cpp backward_compatibility_test.cpp
          baselines_test.cpp check_test.cpp classify_test.cpp dataset_notes_test.cpp
          determinism_test.cpp distances_test.cpp duplicates_test.cpp errors_test.cpp
          evaluation_test.cpp explain_test.cpp figures_test.cpp help_test.cpp label_tests_test.cpp
          limits_test.cpp memory_estimate_test.cpp permutation_test_test.cpp predict_test.cpp
          explain_export_test.cpp predictions_file_test.cpp
          real_data_test.cpp regress_test.cpp represent_test.cpp run_test.cpp
          shipped_configs_test.cpp significance_level_test.cpp study_design_test.cpp theory_test.cpp
          unsupervised_test.cpp
  LIBRARIES test_program_support ballast_api)
set_tests_properties(program.determinism PROPERTIES PROCESSORS 7)
