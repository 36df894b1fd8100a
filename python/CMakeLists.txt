# The module ballast._core, linked from the same static libraries as the program.
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module
             OPTIONAL_COMPONENTS Development.SABIModule)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind 3.1 CONFIG REQUIRED)

# The stable ABI applies from Python 3.12. On 3.11 it requires nanobind's separate backend module,
# which would exchange C++ exceptions with this module's private C++ runtime. For the same reason,
# NB_DOMAIN separates this module from others that use nanobind, such as GUDHI's.
file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
nanobind_add_module(ballast_python STABLE_ABI NB_DOMAIN ballast NB_SUPPRESS_WARNINGS ${sources})
target_link_libraries(ballast_python PRIVATE ballast_api)
set(package_directory ${CMAKE_CURRENT_BINARY_DIR}/ballast)
set_target_properties(ballast_python PROPERTIES
  OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package_directory} UNITY_BUILD_BATCH_SIZE 0
  # As for the program, in cmake/install.cmake.
  INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)

get_target_property(module_libraries ballast_python LINK_LIBRARIES)
list(FILTER module_libraries INCLUDE REGEX ^nanobind)
target_compile_options(${module_libraries} PRIVATE -w)
set_target_properties(${module_libraries} PROPERTIES UNITY_BUILD OFF EXPORT_COMPILE_COMMANDS OFF)

# The process may already have an older libstdc++, and other copies of CGAL or Highway. The module
# therefore contains its C++ runtime, and exports only its entry point.
set(version_script ${CMAKE_CURRENT_BINARY_DIR}/exports.map)
file(CONFIGURE OUTPUT ${version_script} CONTENT "{ global: PyInit__core; local: *; };\n")
target_link_options(ballast_python PRIVATE
  -static-libstdc++ LINKER:--as-needed,--version-script=${version_script})

install(TARGETS ballast_python LIBRARY DESTINATION ballast COMPONENT python EXCLUDE_FROM_ALL)
if(SKBUILD)
  return()
endif()

# Makes this build directory importable, with links to the package's sources.
file(GLOB package_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/ballast
     ballast/*.py ballast/*.pyi ballast/py.typed)
file(GLOB stale_links ${package_directory}/*.py ${package_directory}/*.pyi)
file(REMOVE ${stale_links} ${package_directory}/py.typed)
file(MAKE_DIRECTORY ${package_directory})
foreach(name ${package_files})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/ballast/${name} ${package_directory}/${name} SYMBOLIC)
endforeach()

if(BALLAST_TESTS)
  # Without cached bytecode, importing scikit-learn takes longer than most of the tests.
  set(environment PYTHONPATH=${CMAKE_CURRENT_BINARY_DIR} MPLBACKEND=Agg PYTHONDONTWRITEBYTECODE=
                  PYTHONPYCACHEPREFIX=${CMAKE_CURRENT_BINARY_DIR}/bytecode)
  set_property(TEST manual.python DIRECTORY ../tests/manual APPEND
               PROPERTY ENVIRONMENT ${environment} PYTHON=${Python_EXECUTABLE})
  get_directory_property(launcher DIRECTORY ../tests DEFINITION launcher)
  list(JOIN launcher " " launcher)
  list(APPEND environment BALLAST_PROGRAM=$<TARGET_FILE:ballast> "BALLAST_LAUNCHER=${launcher}")
  # Few processes, as each imports scikit-learn. The first test starts threads and processes.
  set(execution_files test_core_context.py test_core_mpi4py_backend.py test_execution.py)
  list(TRANSFORM execution_files PREPEND --ignore= OUTPUT_VARIABLE ignore_options)
  set(pytest ${Python_EXECUTABLE} -m pytest -p no:cacheprovider)
  add_test(NAME python.execution COMMAND ${pytest} ${execution_files})
  add_test(NAME python.package COMMAND ${pytest} . ${ignore_options})
  set_tests_properties(python.execution python.package PROPERTIES
    COST 500 TIMEOUT 900 ENVIRONMENT "${environment}" WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/tests)
endif()
