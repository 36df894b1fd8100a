ballast_mpi_test(parallel
  SOURCES backend_test.cpp communicator_test.cpp partitioning_test.cpp
  LIBRARIES ballast_mpi)

ballast_test_program(large_messages SOURCES large_messages_test.cpp LIBRARIES test_mpi ballast_mpi)
add_test(NAME large_messages COMMAND ${launcher} 2 $<TARGET_FILE:test_large_messages>)
set_tests_properties(large_messages PROPERTIES PROCESSORS 2 SKIP_RETURN_CODE 77 RESOURCE_LOCK mpirun
                     ENVIRONMENT GLIBC_TUNABLES=glibc.malloc.hugetlb=1)  # page faults dominate
