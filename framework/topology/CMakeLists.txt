# CGAL's advice on build types and sample data does not concern a project that only reads its headers.
set(CGAL_DO_NOT_WARN_ABOUT_CMAKE_BUILD_TYPE TRUE)
set(CGAL_DATA_DIR unused)
find_package(CGAL REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(hwy CONFIG REQUIRED)
find_path(GUDHI_INCLUDE_DIR gudhi/Simplex_tree.h REQUIRED)

add_library(gudhi_headers INTERFACE)
target_include_directories(gudhi_headers SYSTEM INTERFACE ${GUDHI_INCLUDE_DIR})
target_link_libraries(gudhi_headers INTERFACE Eigen3::Eigen)
# Clang reports these from templates in system headers too.
target_compile_options(gudhi_headers INTERFACE -Wno-deprecated-declarations)

# A library of its own, because CGAL's flags (-frounding-math) slow other code down.
set(cgal_sources alpha_complex.cpp delaunay.cpp)
ballast_add_module(triangulation
  SOURCES ${cgal_sources}
  USES measure
  LIBRARIES CGAL::CGAL gudhi_headers)
target_compile_definitions(ballast_triangulation PRIVATE CGAL_EIGEN3_ENABLED)
# GCC follows CGAL's inlined code down a branch that CGAL rules out.
set_source_files_properties(delaunay.cpp PROPERTIES COMPILE_OPTIONS -Wno-array-bounds)
# Its time goes into exact arithmetic, which further optimisation does not speed up.
set_source_files_properties(alpha_complex.cpp PROPERTIES COMPILE_OPTIONS -O1)

ballast_add_module(topology
  EXCLUDE ${cgal_sources}
  USES measure triangulation
  LIBRARIES Eigen3::Eigen hwy::hwy)
ballast_compile_separately(kernels.cpp)
