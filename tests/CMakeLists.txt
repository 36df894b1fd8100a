find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS unit_test_framework)

# Optimising the tests would take longer than running them.
add_compile_options(-O0)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/bin)

# clang-tidy looks for its options above the unity file.
configure_file(.clang-tidy .clang-tidy COPYONLY)

ballast_add_precompiled_header(test_pch ${stream_headers} <boost/test/unit_test.hpp>)
target_link_libraries(test_pch PRIVATE Boost::unit_test_framework)

add_library(test_support STATIC support/support.cpp)
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test_support PUBLIC ballast_core Boost::unit_test_framework)
ballast_reuse_precompiled_header(test_support test_pch)
add_library(test_main OBJECT support/main.cpp)
target_link_libraries(test_main PUBLIC test_support)

function(ballast_test_program name)
  cmake_parse_arguments(TEST "" "" "SOURCES;LIBRARIES" ${ARGN})
  add_executable(test_${name} ${TEST_SOURCES})
  target_link_libraries(test_${name} PRIVATE test_main ${TEST_LIBRARIES})
  ballast_reuse_precompiled_header(test_${name} test_pch)
  # GCC treats a source in a unity file as a header, and warns about its file-local fixtures.
  target_compile_options(test_${name} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
endfunction()

# Defines a program and its test. With REAL_DATA, its suite `real_data` is a separate test, which is
# skipped unless BALLAST_DATA is set.
function(ballast_test name)
  cmake_parse_arguments(TEST "REAL_DATA" "" "" ${ARGN})
  ballast_test_program(${name} ${TEST_UNPARSED_ARGUMENTS})
  if(TEST_REAL_DATA)
    add_test(NAME ${name} COMMAND test_${name} --run_test=!real_data)
    add_test(NAME ${name}.real_data COMMAND test_${name} --run_test=real_data)
    set_tests_properties(${name}.real_data PROPERTIES SKIP_RETURN_CODE 77)
  else()
    add_test(NAME ${name} COMMAND test_${name})
  endif()
endfunction()

# Defines one program from SOURCES. Each source NAME_test.cpp contains the suite NAME_test, which
# CTest runs as the test `name`.NAME, in parallel with the others.
function(ballast_test_suites name)
  cmake_parse_arguments(TEST "" "" "SOURCES;LIBRARIES" ${ARGN})
  ballast_test_program(${name} ${ARGN})
  list(TRANSFORM TEST_SOURCES REPLACE "_test\\.cpp$" "" OUTPUT_VARIABLE suites)
  foreach(suite ${suites})
    add_test(NAME ${name}.${suite} COMMAND test_${name} --run_test=${suite}_test)
    set_tests_properties(${name}.${suite} PROPERTIES SKIP_RETURN_CODE 77)
  endforeach()
endfunction()

add_library(test_mpi OBJECT support/mpi.cpp)
target_link_libraries(test_mpi PRIVATE test_support ballast_mpi)

# Starts ranks on any machine: as root, and with more ranks than cores.
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS CXX)
set(launcher env OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
    OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_mpi_yield_when_idle=1
    OMPI_MCA_odls_base_sigkill_timeout=0 ${MPIEXEC_EXECUTABLE} --bind-to none -n)

# Defines a program that is tested as a single process and on three ranks.
function(ballast_mpi_test name)
  ballast_test(${name} ${ARGN})
  target_link_libraries(test_${name} PRIVATE test_mpi)
  add_test(NAME ${name}.3_ranks COMMAND ${launcher} 3 $<TARGET_FILE:test_${name}>)
  set_tests_properties(${name}.3_ranks PROPERTIES PROCESSORS 3 TIMEOUT 240 RESOURCE_LOCK mpirun)
endfunction()

add_subdirectory(core)
add_subdirectory(config)
add_subdirectory(formats/hdf5)
add_subdirectory(parallel)
add_subdirectory(regions)
add_subdirectory(learning)
add_subdirectory(representations)
add_subdirectory(statistics)
add_subdirectory(analysis)
add_subdirectory(api)
add_subdirectory(runner)
add_subdirectory(program)
add_subdirectory(install)
add_subdirectory(manual)
add_subdirectory(cluster)
add_subdirectory(report)

add_subdirectory(topology)
add_subdirectory(pipeline)
add_subdirectory(estimators)

add_subdirectory(formats)
add_subdirectory(datasets)
