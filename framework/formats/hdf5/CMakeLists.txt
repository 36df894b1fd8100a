find_package(HDF5 REQUIRED COMPONENTS C)
find_path(LIBDEFLATE_INCLUDE_DIR libdeflate.h REQUIRED)
find_library(LIBDEFLATE_LIBRARY deflate REQUIRED)
ballast_add_module(hdf5
  USES measure LIBRARIES HDF5::HDF5 ${LIBDEFLATE_LIBRARY})
target_include_directories(ballast_hdf5 SYSTEM PRIVATE ${LIBDEFLATE_INCLUDE_DIR})
ballast_mark_control_code(ballast_hdf5)
if(HDF5_IS_PARALLEL)
  # Its header includes MPI's.
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI REQUIRED COMPONENTS CXX)
  target_link_libraries(ballast_hdf5 PRIVATE MPI::MPI_CXX)
endif()
