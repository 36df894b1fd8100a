find_package(CGAL REQUIRED)
find_package(hwy CONFIG REQUIRED)

ballast_add_module(representations
  EXCLUDE gudhi_bottleneck.cpp
  USES measure
  LIBRARIES hwy::hwy ballast_bottleneck)
ballast_optional_package(representations HERA wasserstein.h PATH_SUFFIXES hera/wasserstein hera)

# A library of its own, because CGAL's flags (-frounding-math) slow other code down.
ballast_add_module(bottleneck SOURCES gudhi_bottleneck.cpp
  USES core LIBRARIES CGAL::CGAL gudhi_headers)
# GCC reports this from within CGAL's k-d tree.
target_compile_options(ballast_bottleneck PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
ballast_compile_separately(auction.cpp simd.cpp)
