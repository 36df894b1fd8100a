find_package(hwy CONFIG REQUIRED)
ballast_test(regions
  SOURCES centres_test.cpp coordinate_transform_test.cpp kernels_test.cpp mass_evaluator_test.cpp
          half_space_test.cpp
          region_sampler_test.cpp region_test.cpp shapes_test.cpp summed_area_table_test.cpp
  LIBRARIES ballast_regions hwy::hwy)
