ballast_mpi_test(models
  SOURCES euler_curve_test.cpp explanation_test.cpp infinite_bars_test.cpp labelled_data.cpp
          model_types_test.cpp outliers_test.cpp printed_rules_test.cpp progress_test.cpp
          region_sketch_test.cpp
  LIBRARIES ballast_runner)
