set(script ${CMAKE_CURRENT_SOURCE_DIR}/manual_test.sh $<TARGET_FILE:ballast>)
add_test(NAME manual COMMAND ${script} ${launcher})
add_test(NAME manual.python COMMAND ${script} --python)
add_test(NAME manual.flowkit COMMAND ${script} --flowkit)
set(definitions $<TARGET_PROPERTY:ballast_learning,INTERFACE_COMPILE_DEFINITIONS>)
set(lacks_libraries $<BOOL:$<FILTER:${definitions},INCLUDE,^BALLAST_HAS_.*=0>>)
set_tests_properties(manual manual.python manual.flowkit PROPERTIES
  ENVIRONMENT "LACKS_LIBRARIES=${lacks_libraries}" SKIP_RETURN_CODE 77)
add_test(NAME manual.links COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/links_test.sh)
