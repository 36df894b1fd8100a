ballast_add_module(datasets USES config formats hdf5 LIBRARIES ${UTF8PROC_LIBRARY})
target_include_directories(ballast_datasets SYSTEM PRIVATE ${UTF8PROC_INCLUDE_DIR})
ballast_mark_control_code(ballast_datasets)
