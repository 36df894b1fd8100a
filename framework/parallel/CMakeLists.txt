set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS CXX)
ballast_part(parallel
  SOURCES alarm.cpp collectives.cpp communicator.cpp launch.cpp shares.cpp signals.cpp
  USES core
  LIBRARIES MPI::MPI_CXX)
