#include <ballast/core/error.hpp>
#include <ballast/core/string_utils.hpp>
#include <ballast/core/threads.hpp>
#include <ballast/core/version.hpp>
#include <ballast/mpi/mpi_environment.hpp>
#include <ballast/parallel/collective_error.hpp>
#include <ballast/runner/signals.hpp>

#include "commands/commands.hpp"

#include <CLI/CLI.hpp>
#include <malloc.h>

#include <optional>

namespace ballast {
namespace {

struct Invocation {
  const Command* command;
  Arguments arguments;
};

void add_argument(CLI::App& parser, const Argument& argument) {
  using Arity = Argument::Arity;
  if (argument.arity == Arity::zero) {
    parser.add_flag(argument.name)->description(argument.help);
    return;
  }
  const bool is_positional = !argument.name.starts_with("--");
  CLI::Option* option = parser.add_option(argument.name)->description(argument.help);
  option->required(is_positional && argument.arity != Arity::zero_or_one);
  if (!is_positional) option->type_name("VALUE");
  if (argument.arity == Arity::many) option->take_all()->allow_extra_args(is_positional);
  if (argument.arity == Arity::many && is_positional) option->expected(1, -1);
  if (argument.arity == Arity::one_integer) option->check(CLI::Range(0, 1'000'000).description(""));
}

// Returns nullopt for --help and --version, whose output only the root rank prints.
std::optional<Invocation> parse_command_line(int argc, char** argv, bool is_root) {
  CLI::App parser("Statistical learning on measures.", "ballast");
  parser.set_version_flag("--version", fmt::format("ballast {}", get_version()));
  parser.require_subcommand(1);
  StringVector command_names;
  for (const Command& command : get_commands()) {
    CLI::App* subparser =
        parser.add_subcommand(command_names.emplace_back(command.name), command.summary);
    for (const Argument& argument : command.arguments) add_argument(*subparser, argument);
  }
  if (argc < 2)
    throw InputError("missing command: expected one of {}; see `ballast --help`",
                     join(command_names));
  if (argv[1][0] != '-' && !std::ranges::contains(command_names, argv[1])) {
    throw InputError("unknown command '{}'; {}", argv[1], suggest_name(argv[1], command_names));
  }
  try {
    parser.parse(argc, argv);
  } catch (const CLI::Success& exit_request) {
    if (is_root) parser.exit(exit_request);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw InputError("{}; see `ballast {}--help`", error.what(),
                     argv[1][0] == '-' ? "" : fmt::format("{} ", argv[1]));
  }
  const CLI::App& subcommand = *parser.get_subcommands().front();
  const Command& command =
      *std::ranges::find(get_commands(), subcommand.get_name(), &Command::name);
  std::map<std::string, StringVector> values;
  for (const Argument& argument : command.arguments)
    values[argument.name] = subcommand.get_option(argument.name)->results();
  return Invocation{&command, Arguments(std::move(values))};
}

// Reports the exception that is being handled, and returns the exit status.
int report_failure(bool is_root) {
  ErrorInfo error = ErrorInfo::from_current_exception();
  if (error.type == ErrorInfo::Type::interrupted) error.message = stop_signal_message;
  set_final_exit_status(error.get_exit_status());
  if (is_root && !error.message.empty()) {
    std::fflush(stdout);
    std::fprintf(stderr, "ballast: %s\n", error.message.c_str());
  }
  return error.get_exit_status();
}

int run_invocation(const Invocation& invocation, const std::stop_token& stop_token) {
  const Communicator communicator = Communicator::world();
  try {
    communicator.run_or_abort([&] {
      const size_t requested_count = invocation.arguments.get_integer("--threads");
      const size_t default_count = compute_threads_per_rank(communicator);
      const ExecutionScope scope(requested_count > 0 ? requested_count : default_count, stop_token);
      invocation.command->run(invocation.arguments, communicator);
      communicator.run_on_root([] {
        if (std::fflush(stdout) != 0)
          throw std::system_error(errno, std::generic_category(),
                                  "cannot write to standard output");
      });
    });
  } catch (const std::exception&) {
    return report_failure(communicator.is_root());
  }
  set_final_exit_status(0);
  return 0;
}

int run_program(int argc, char** argv) {
  const LauncherEnvironment processes = read_launcher_environment();
  if (processes.is_redundant) return 0;
  const bool is_root = !processes.has_process_manager || processes.process_index == 0;
  const std::stop_token stop_token = install_stop_handlers(is_root);
  std::optional<Invocation> invocation;
  try {
    invocation = parse_command_line(argc, argv, is_root);
  } catch (const std::exception&) {
    // Only the root fails: a non-zero exit of another rank could make the launcher kill the root
    // before it has printed the error.
    return is_root ? report_failure(is_root) : 0;
  }
  if (!invocation) return 0;
  if (!invocation->command->uses_mpi) return is_root ? run_invocation(*invocation, stop_token) : 0;
  start_mpi();
  const int exit_status = run_invocation(*invocation, stop_token);
  finish_mpi();
  return exit_status;
}

}  // namespace
}  // namespace ballast

int main(int argc, char** argv) {
#ifdef __GLIBC__
  // Consecutive large items allocate and free similar blocks. Keeping these in the heap avoids page
  // faults.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 256 << 20);
#endif
  return ballast::run_program(argc, argv);
}
