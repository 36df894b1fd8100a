find_package(Boost 1.74 CONFIG REQUIRED)
ballast_add_module(statistics USES parallel representations LIBRARIES $<BUILD_INTERFACE:Boost::headers>)
