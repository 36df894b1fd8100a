# Defines the target ballast::ballast. The library is static, so a program also links its dependencies.
include(CMakeFindDependencyMacro)

enable_language(C)  # for FindHDF5
set(MPI_CXX_SKIP_MPICXX ON)
set(CGAL_DO_NOT_WARN_ABOUT_CMAKE_BUILD_TYPE TRUE)
set(CGAL_DATA_DIR unused)
set(CMAKE_POLICY_DEFAULT_CMP0167 NEW)  # how CGAL finds Boost
find_dependency(CGAL)
find_dependency(fmt)
find_dependency(HDF5 COMPONENTS C)
find_dependency(hwy CONFIG)
find_dependency(LibArchive)
find_dependency(MPI COMPONENTS CXX)
find_dependency(PNG)
find_dependency(Threads)
find_dependency(TIFF)
find_dependency(yaml-cpp)
find_dependency(ZLIB)

include(${CMAKE_CURRENT_LIST_DIR}/ballast-targets.cmake)
