#include "commands/commands.hpp"

namespace ballast {
namespace {

Command enable_mpi(Command command) {
  command.uses_mpi = true;
  return command;
}

}  // namespace

const std::vector<Command>& get_commands() {
  static const std::vector<Command> commands{
      enable_mpi(make_run_command()),
      enable_mpi(make_check_command()),
      make_submit_command(),
      make_status_command(),
      enable_mpi(make_merge_command()),
      enable_mpi(make_train_command()),
      enable_mpi(make_predict_command()),
      enable_mpi(make_transform_command()),
      enable_mpi(make_explain_command()),
      make_table_command(),
      make_report_command(),
      make_init_command(),
      make_fetch_command(),
      make_export_command(),
      make_cache_command(),
      make_completion_command(),
      make_help_command(),
  };
  return commands;
}

Argument make_threads_argument() {
  return {"--threads",
          "Threads per rank. Default: the cores available to the rank, up to $OMP_NUM_THREADS.",
          Argument::Arity::one_integer};
}

}  // namespace ballast
