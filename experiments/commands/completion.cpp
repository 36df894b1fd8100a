#include <ballast/core/string_utils.hpp>

#include "commands/commands.hpp"

#include <fmt/core.h>

namespace ballast {
namespace {

// If the script returns no candidates, bash falls back to file name completion.
constexpr const char* script_template = R"(_ballast() {{
    local word=${{COMP_WORDS[COMP_CWORD]}} words
    if ((COMP_CWORD == 1)); then
        words='{} --help --version'
    elif [[ $word == -* ]]; then
        case ${{COMP_WORDS[1]}} in
{}        esac
    fi
    mapfile -t COMPREPLY < <(compgen -W "${{words-}}" -- "$word")
}}
complete -o default -F _ballast ballast
)";

void print_completion_script(const Arguments& /*arguments*/, const Communicator& communicator) {
  StringVector command_names;
  std::string case_clauses;
  for (const Command& command : get_commands()) {
    StringVector options{"--help"};
    for (const Argument& argument : command.arguments) {
      if (argument.name.starts_with("--")) options.push_back(argument.name);
    }
    case_clauses += fmt::format("        {}) words='{}' ;;\n",
                                command_names.emplace_back(command.name), join(options, " "));
  }
  if (communicator.is_root()) fmt::print(script_template, join(command_names, " "), case_clauses);
}

}  // namespace

Command make_completion_command() {
  return {"completion",
          "Prints a bash completion script for commands and options.",
          {},
          print_completion_script};
}

}  // namespace ballast
