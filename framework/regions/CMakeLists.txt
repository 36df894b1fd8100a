find_package(hwy CONFIG REQUIRED)
ballast_add_module(regions
  DIRECTORIES shapes
  USES measure
  LIBRARIES hwy::hwy hwy::hwy_contrib)
ballast_compile_separately(filter_kernel.cpp kernels.cpp shapes/soft_ball.cpp)
