cmake_minimum_required(VERSION 4.4)
project(ballast VERSION 0.2.0 LANGUAGES C CXX DESCRIPTION "Statistical learning on measures")

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "Ballast needs GCC 16; ${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_VERSION}")
endif()

option(BALLAST_TESTS "Build the tests" ON)
option(BALLAST_FUZZ "Build the fuzzers; the preset fuzz has the flags that they need" OFF)
option(BALLAST_BENCHMARKS "Build the benchmark program" ON)
option(BALLAST_PYTHON "Build the Python module; Python_EXECUTABLE must have nanobind" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# CGAL's package sets older policies, under which it would use the removed module FindBoost.
set(CMAKE_POLICY_DEFAULT_CMP0167 NEW)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# A fused multiply-add rounds differently, and one such bit changes all later points of an orbit.
add_compile_options(-ffp-contract=off -fno-math-errno -Wall -Wextra -Wpedantic -Wshadow
                    -Wno-missing-field-initializers)

# The Python module links the same objects as the program. A precompiled header requires one setting
# for all targets, and the second option keeps calls within a file inlinable.
add_compile_options(-fPIC -fno-semantic-interposition)

include(GNUInstallDirs)
include(cmake/build_speed.cmake)
add_subdirectory(framework)
# pip builds only the Python module, which needs none of the program's further dependencies.
if(SKBUILD)
  add_subdirectory(python)
  return()
endif()
add_subdirectory(experiments)
include(cmake/install.cmake)
if(BALLAST_FUZZ)
  add_subdirectory(tests/fuzz)
endif()
if(BALLAST_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(BALLAST_PYTHON)
  add_subdirectory(python)
endif()
