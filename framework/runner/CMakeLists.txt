ballast_add_module(runner USES api mpi report)
ballast_mark_control_code(ballast_runner)
