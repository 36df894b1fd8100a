find_package(hwy CONFIG REQUIRED)
ballast_add_module(learning DIRECTORIES ridge search sparse stacking
  USES regions statistics LIBRARIES hwy::hwy ${CMAKE_DL_LIBS})
ballast_optional_package(learning LIBLINEAR linear.h LIBRARY linear PATH_SUFFIXES liblinear)
ballast_optional_package(learning LIBSVM svm.h LIBRARY svm PATH_SUFFIXES libsvm)
ballast_compile_separately(ridge/ridge_simd.cpp search/column_products.cpp split_gain.cpp forest_kernels.cpp linear_models.cpp svm.cpp)
