# Unity builds, precompiled headers and ccache. A standard CMake variable disables each.

# Sources of one target share a translation unit, so their file-local names must differ.
set(CMAKE_UNITY_BUILD ON CACHE BOOL "Compile several sources of a target as one translation unit")
set(CMAKE_UNITY_BUILD_BATCH_SIZE 16 CACHE STRING "Sources per translation unit; 0 for all")
set(CMAKE_UNITY_BUILD_RELOCATABLE ON)

find_program(CCACHE_PROGRAM ccache)
if(CCACHE_PROGRAM AND NOT DEFINED CMAKE_CXX_COMPILER_LAUNCHER)
  # ccache's manual requires this sloppiness and this option for precompiled headers.
  set(CMAKE_CXX_COMPILER_LAUNCHER
      env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_DEPEND=1 CCACHE_INODECACHE=1
      CCACHE_SLOPPINESS=pch_defines,time_macros ${CCACHE_PROGRAM})
  add_compile_options($<$<CXX_COMPILER_ID:GNU>:-fpch-preprocess>)
endif()

# A precompiled header is valid only where _REENTRANT agrees, and MPI's options define it.
add_compile_options(-pthread)
# Most translation units then never run GCC's garbage collector. In KiB.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:--param=ggc-min-heapsize=786432>)
# Each SIMD target is another copy of every kernel, and SSE4 superseded SSSE3 in 2008.
add_compile_definitions(HWY_DISABLED_TARGETS=HWY_SSSE3)

find_package(fmt REQUIRED)
# Older releases have fmt::format in the light header, <fmt/core.h>, which compiles much faster.
if(fmt_VERSION VERSION_GREATER_EQUAL 12)
  set(fmt_definitions FMT_DEPRECATED_HEAVY_CORE)
endif()

# Defines a target that only precompiles the most common headers, and those in ARGN.
function(ballast_add_precompiled_header name)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  file(CONFIGURE OUTPUT ${source} CONTENT "")
  add_library(${name} OBJECT EXCLUDE_FROM_ALL ${source})
  target_link_libraries(${name} PRIVATE fmt::fmt)
  target_compile_definitions(${name} PRIVATE ${fmt_definitions})
  target_precompile_headers(${name} PRIVATE
    <algorithm> <array> <cmath> <functional> <map> <memory> <numeric> <optional> <ranges> <set>
    <span> <string> <unordered_map> <variant> <vector> <fmt/core.h> ${ARGN})
endfunction()

function(ballast_reuse_precompiled_header target header)
  if(NOT CMAKE_DISABLE_PRECOMPILE_HEADERS)  # or CMake warns for each source
    target_precompile_headers(${target} REUSE_FROM ${header})
  endif()
endfunction()

# The stream headers instantiate std::format in each translation unit, so numerical code omits them.
set(stream_headers <filesystem> <fstream> <mutex> <sstream>)
set(BALLAST_CONTROL_OPTIMISATION -O1 CACHE STRING "Optimisation of control code in a release build")
# The second option keeps the compiler from inlining exported functions.
set(control_options $<$<CONFIG:Release>:${BALLAST_CONTROL_OPTIMISATION}> -fsemantic-interposition)
ballast_add_precompiled_header(numerical_pch)
ballast_add_precompiled_header(control_pch ${stream_headers})
target_compile_options(control_pch PRIVATE ${control_options})

# Lowers the optimisation level of targets that have no hot loop, to reduce their compile time.
function(ballast_mark_control_code)
  foreach(target ${ARGN})
    target_compile_options(${target} PRIVATE ${control_options})
    ballast_reuse_precompiled_header(${target} control_pch)
  endforeach()
endfunction()

# For sources that include themselves once per SIMD target, or a library with unprefixed names.
function(ballast_compile_separately)
  set_source_files_properties(${ARGN} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()
