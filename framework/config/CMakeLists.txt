find_package(yaml-cpp REQUIRED)
# The target gained its namespace in yaml-cpp 0.8.
ballast_add_module(config
  USES core
  LIBRARIES $<IF:$<TARGET_EXISTS:yaml-cpp::yaml-cpp>,yaml-cpp::yaml-cpp,yaml-cpp>)
ballast_mark_control_code(ballast_config)
