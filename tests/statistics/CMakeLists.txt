ballast_test(statistics
  SOURCES classical_scaling_test.cpp clustering_test.cpp novelty_test.cpp outlier_factor_test.cpp
          chance_test_test.cpp comparison_test.cpp size_confounding_test.cpp
          content_index_test.cpp pooled_metrics_test.cpp statistics_test.cpp
  LIBRARIES ballast_statistics)
ballast_mpi_test(inference
  SOURCES inference_test.cpp progress_test.cpp rademacher_test.cpp residual_tests_test.cpp
          test_sample_test.cpp
  LIBRARIES ballast_statistics)
