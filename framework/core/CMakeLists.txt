find_package(Threads REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
find_library(XXHASH_LIBRARY xxhash REQUIRED)
find_path(FAST_FLOAT_INCLUDE_DIR fast_float/fast_float.h REQUIRED)
find_path(UTF8PROC_INCLUDE_DIR utf8proc.h REQUIRED)
find_library(UTF8PROC_LIBRARY utf8proc REQUIRED)

ballast_add_module(core
  LIBRARIES Threads::Threads ${CMAKE_DL_LIBS} ${UTF8PROC_LIBRARY} ${XXHASH_LIBRARY})
target_include_directories(ballast_core PUBLIC $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>)
target_include_directories(ballast_core SYSTEM PRIVATE ${FAST_FLOAT_INCLUDE_DIR}
                           ${UTF8PROC_INCLUDE_DIR} ${XXHASH_INCLUDE_DIR})
target_link_libraries(ballast_core PUBLIC fmt::fmt)
target_compile_definitions(ballast_core PUBLIC ${fmt_definitions}
                           PRIVATE BALLAST_VERSION="${PROJECT_VERSION}")
