ballast_test(stages
  SOURCES column_stages_test.cpp diagram_stages_test.cpp filtration_stages_test.cpp
          graph_stages_test.cpp lifting_stages_test.cpp measure_stages_test.cpp sorting_test.cpp
          graph_measure_stages_test.cpp image_stages_test.cpp stages_test.cpp
          filter_stage_test.cpp
  LIBRARIES ballast_pipeline)
ballast_test(provenance SOURCES provenance_test.cpp LIBRARIES ballast_runner)
