find_package(Eigen3 REQUIRED NO_MODULE)
ballast_add_module(measure USES core LIBRARIES Eigen3::Eigen)
ballast_compile_separately(fourier.cpp ginibre.cpp)
