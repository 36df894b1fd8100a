# Headers are included as <ballast/module/name.hpp>, in the tree as after installation.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/include)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_BINARY_DIR}/include/ballast SYMBOLIC)

# All that `cmake --install` needs, without the tests and benchmarks.
add_custom_target(installed_targets)

# Defines the static library ballast_<name> from the sources in this directory and in DIRECTORIES,
# or from SOURCES. USES lists the modules that it depends on, LIBRARIES its private dependencies.
function(ballast_add_module name)
  cmake_parse_arguments(MODULE "" "" "SOURCES;DIRECTORIES;EXCLUDE;USES;LIBRARIES" ${ARGN})
  if(NOT MODULE_SOURCES)
    list(TRANSFORM MODULE_DIRECTORIES APPEND /*.cpp)
    file(GLOB MODULE_SOURCES CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
         *.cpp ${MODULE_DIRECTORIES})
    list(REMOVE_ITEM MODULE_SOURCES ${MODULE_EXCLUDE})
  endif()
  add_library(ballast_${name} STATIC ${MODULE_SOURCES})
  list(TRANSFORM MODULE_USES PREPEND ballast_)
  # A program that links the installed library has no need of these headers.
  list(TRANSFORM MODULE_LIBRARIES REPLACE "^(Eigen3::Eigen|gudhi_headers)$" "$<BUILD_INTERFACE:\\1>")
  target_link_libraries(ballast_${name} PUBLIC ${MODULE_USES} PRIVATE ${MODULE_LIBRARIES})
  if(NOT CGAL::CGAL IN_LIST MODULE_LIBRARIES)  # CGAL changes the floating-point options
    ballast_reuse_precompiled_header(ballast_${name} numerical_pch)
  endif()
  set_target_properties(ballast_${name} PROPERTIES EXPORT_NAME ${name})
  add_dependencies(installed_targets ballast_${name})
  install(TARGETS ballast_${name} EXPORT ballast ARCHIVE DESTINATION ${CMAKE_INSTALL_LIBDIR}/ballast
          INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
endfunction()

# An optional dependency. Defines BALLAST_HAS_<package> as 1 or 0 for `module`.
function(ballast_optional_package module package header)
  cmake_parse_arguments(PACKAGE "" "LIBRARY" "PATH_SUFFIXES" ${ARGN})
  find_path(${package}_INCLUDE_DIR ${header} PATH_SUFFIXES ${PACKAGE_PATH_SUFFIXES})
  if(PACKAGE_LIBRARY)
    find_library(${package}_LIBRARY ${PACKAGE_LIBRARY})
  endif()
  if(${package}_INCLUDE_DIR AND (NOT PACKAGE_LIBRARY OR ${package}_LIBRARY))
    target_include_directories(ballast_${module} SYSTEM PRIVATE ${${package}_INCLUDE_DIR})
    target_link_libraries(ballast_${module} PRIVATE ${${package}_LIBRARY})
    target_compile_definitions(ballast_${module} PUBLIC BALLAST_HAS_${package}=1)
  else()
    message(STATUS "${package} was not found; the components that need it are disabled")
    target_compile_definitions(ballast_${module} PUBLIC BALLAST_HAS_${package}=0)
  endif()
endfunction()

set(directories core measure config parallel topology regions representations statistics learning
                pipeline estimators analysis formats formats/hdf5 datasets api)
if(NOT SKBUILD)  # the Python module does not link these
  list(APPEND directories formats/download mpi report runner cluster)
endif()
foreach(directory ${directories})
  add_subdirectory(${directory})
endforeach()
