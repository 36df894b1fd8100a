# The program carries the scripts of slurm/, so that they are written once.
foreach(script run merge)
  set(file ${PROJECT_SOURCE_DIR}/slurm/${script}.sbatch)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} ${script}_script)
endforeach()
configure_file(shipped_scripts.inc.in shipped_scripts.inc @ONLY)

ballast_add_module(cluster
  USES runner)
target_include_directories(ballast_cluster PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
ballast_mark_control_code(ballast_cluster)
