set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS CXX)
ballast_add_module(mpi USES parallel LIBRARIES MPI::MPI_CXX)
ballast_mark_control_code(ballast_mpi)
