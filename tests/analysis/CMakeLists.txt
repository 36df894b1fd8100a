# The tests of the analyses that the API offers are in tests/api.
ballast_test(analysis
  SOURCES declarations_test.cpp diagram_limit_test.cpp held_out_search_test.cpp
          label_means_test.cpp rademacher_test.cpp stability_test.cpp
  LIBRARIES ballast_api)
