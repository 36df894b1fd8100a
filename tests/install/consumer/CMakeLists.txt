# Programs that installed_test.sh builds against the installed package.
cmake_minimum_required(VERSION 4.4)
project(consumer LANGUAGES CXX)

find_package(ballast REQUIRED)

add_executable(two_fits ../../api/two_fits.cpp)
target_link_libraries(two_fits PRIVATE ballast::ballast)
