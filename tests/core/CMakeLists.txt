ballast_test(core
  SOURCES data_tree_test.cpp digest_test.cpp json_test.cpp markup_test.cpp random_test.cpp
          string_utils_test.cpp threads_test.cpp
  LIBRARIES ballast_core)
