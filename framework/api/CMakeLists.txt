ballast_add_module(api USES analysis datasets)
ballast_mark_control_code(ballast_api)

# The target that programs link. One that never calls `with_ranks` or `Communicator::world` does not
# depend on libmpi.
add_library(ballast_library INTERFACE)
add_library(ballast::ballast ALIAS ballast_library)
set_target_properties(ballast_library PROPERTIES EXPORT_NAME ballast)
target_link_libraries(ballast_library INTERFACE ballast_api ballast_mpi)
target_link_options(ballast_library INTERFACE LINKER:--as-needed)
target_compile_features(ballast_library INTERFACE cxx_std_23)
# Templates are compiled in the user's program, and must round as the library does.
target_compile_options(ballast_library INTERFACE -ffp-contract=off)
install(TARGETS ballast_library EXPORT ballast)
