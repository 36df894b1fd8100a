# The install rules and CPack settings. `ballast_add_module` installs the static libraries.
include(CMakePackageConfigHelpers)

# The installed RPATH includes the library directories of modules or conda. It is set at link time,
# because CMake would otherwise reserve space with an empty entry, which means the working directory.
set_target_properties(ballast PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)
install(TARGETS ballast)
add_dependencies(installed_targets ballast)

# A compiler from outside the system is newer than the system's libstdc++, so its libstdc++ is
# installed with the program. A conda environment keeps its own, which its other libraries need.
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libstdc++.so.6
                OUTPUT_VARIABLE runtime OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
file(REAL_PATH "${runtime}" runtime)
string(FIND "${runtime}" "$ENV{CONDA_PREFIX}/lib/" conda_prefix_index)
if(EXISTS "${runtime}" AND NOT runtime MATCHES "^(/usr)?/lib" AND NOT conda_prefix_index EQUAL 0)
  install(FILES ${runtime} DESTINATION ${CMAKE_INSTALL_LIBDIR}/ballast RENAME libstdc++.so.6)
  file(RELATIVE_PATH relative_library_directory ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_property(TARGET ballast APPEND PROPERTY INSTALL_RPATH $ORIGIN/${relative_library_directory}/ballast)
endif()

install(DIRECTORY configs slurm DESTINATION ${CMAKE_INSTALL_DATADIR}/ballast USE_SOURCE_PERMISSIONS)
install(DIRECTORY docs examples DESTINATION ${CMAKE_INSTALL_DOCDIR} PATTERN build EXCLUDE)
install(FILES CHANGELOG.md LICENSE README.md TYPE DOC)

set(completion ${PROJECT_BINARY_DIR}/completion/ballast)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/completion)
install(CODE "execute_process(COMMAND \"$<TARGET_FILE:ballast>\" completion
                              OUTPUT_FILE \"${completion}\" COMMAND_ERROR_IS_FATAL ANY)")
install(FILES ${completion} DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)

install(DIRECTORY framework/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/ballast
        FILES_MATCHING PATTERN *.hpp PATTERN *handle.hpp EXCLUDE)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/ballast)
install(EXPORT ballast NAMESPACE ballast:: FILE ballast-targets.cmake DESTINATION ${package_dir})
write_basic_package_version_file(ballast-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/ballast-config.cmake ${PROJECT_BINARY_DIR}/ballast-config-version.cmake
        DESTINATION ${package_dir})

set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_CONTACT "The Ballast authors")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS mpi-default-bin)
include(CPack)
