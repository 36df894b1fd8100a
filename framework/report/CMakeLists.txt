ballast_add_module(report DIRECTORIES sections USES api LIBRARIES ${UTF8PROC_LIBRARY})
target_include_directories(ballast_report SYSTEM PRIVATE ${UTF8PROC_INCLUDE_DIR})
ballast_mark_control_code(ballast_report)
