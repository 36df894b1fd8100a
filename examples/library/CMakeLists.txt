cmake_minimum_required(VERSION 4.4)
project(rings LANGUAGES CXX)

find_package(ballast 0.1 REQUIRED)

add_executable(rings rings.cpp)
target_link_libraries(rings PRIVATE ballast::ballast)
