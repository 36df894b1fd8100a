find_package(hwy CONFIG REQUIRED)
ballast_test(representations REAL_DATA
  SOURCES gaussian_field_test.cpp heat_map_test.cpp landscape_test.cpp matching_test.cpp
          metric_properties_test.cpp simd_test.cpp sliced_wasserstein_test.cpp
          persistence_statistics_test.cpp vectorisations_test.cpp frechet_mean_test.cpp
  LIBRARIES ballast_representations hwy::hwy)
