add_test(NAME installed COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/installed_test.sh ${CMAKE_COMMAND}
                                ${PROJECT_BINARY_DIR} ${launcher})
set_tests_properties(installed PROPERTIES
  ENVIRONMENT "CC=${CMAKE_C_COMPILER};CXX=${CMAKE_CXX_COMPILER};CXXFLAGS=${CMAKE_CXX_FLAGS};CMAKE_PREFIX_PATH=${CMAKE_PREFIX_PATH}")

# Never built: it provides compile commands for the linter.
add_library(linted_only OBJECT EXCLUDE_FROM_ALL
  ${PROJECT_SOURCE_DIR}/examples/library/rings.cpp ../fuzz/models.cpp ../fuzz/parsers.cpp)
set_target_properties(linted_only PROPERTIES UNITY_BUILD OFF)
target_link_libraries(linted_only PRIVATE ballast_library)
