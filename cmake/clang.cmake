# Clang with the standard library of the GCC that builds Ballast, which need not be the system's.
execute_process(COMMAND g++ -print-libgcc-file-name OUTPUT_VARIABLE libgcc COMMAND_ERROR_IS_FATAL ANY)
cmake_path(GET libgcc PARENT_PATH gcc_directory)
set(CMAKE_CXX_COMPILER clang++-22 --gcc-install-dir=${gcc_directory})
