ballast_test(config
  SOURCES key_path_test.cpp layers_test.cpp option_test.cpp yaml_test.cpp
  LIBRARIES ballast_config)
