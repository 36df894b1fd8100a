ballast_test(formats SOURCES decimals_test.cpp LIBRARIES ballast_formats)
set_tests_properties(formats PROPERTIES SKIP_RETURN_CODE 77)
