find_package(CLI11 CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS commands/*.cpp experiment_types/*.cpp)
add_executable(ballast main.cpp ${sources})
target_include_directories(ballast PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(ballast PRIVATE ballast_cluster ballast_download ballast_mpi CLI11::CLI11)
ballast_mark_control_code(ballast)

add_subdirectory(benchmarks)
