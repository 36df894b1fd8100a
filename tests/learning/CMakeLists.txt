find_package(hwy CONFIG REQUIRED)
ballast_mpi_test(learning
  SOURCES bba_test.cpp category_proposal_test.cpp column_binning_test.cpp scored_ensemble_test.cpp
          estimators_test.cpp ridge_solver_test.cpp ridge_test.cpp synthetic_dataset.cpp smooth_test.cpp
          solver_scopes_test.cpp sparse_test.cpp trees_test.cpp
          half_space_proposal_test.cpp logged_jobs_test.cpp
          member_weights_test.cpp stacking_test.cpp
  LIBRARIES ballast_learning hwy::hwy)
# For the mock BLAS functions of solver_scopes_test.cpp.
set_target_properties(test_learning PROPERTIES ENABLE_EXPORTS ON)
