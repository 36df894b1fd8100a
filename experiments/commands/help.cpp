#include <ballast/cluster/site.hpp>
#include <ballast/core/error.hpp>
#include <ballast/core/text.hpp>
#include <ballast/pipeline/encoders/encoder.hpp>
#include <ballast/pipeline/evaluation.hpp>
#include <ballast/pipeline/models/models.hpp>
#include <ballast/report/text_table.hpp>

#include "commands/commands.hpp"
#include "kinds/kinds.hpp"

#include <algorithm>
#include <sstream>

namespace ballast {
namespace {

struct Section {
  std::string role;
  std::vector<Declaration> declarations;
};

std::vector<Section> sections() {
  const auto section = [](const auto& table) {
    return Section{table.role(), table.declarations()};
  };
  const Declaration top_level{"config",
                              "The keys at the top of every config. Each experiment adds its own.",
                              common_options(experiment_types().declarations())};
  const Declaration site{"site", "How `ballast submit` runs jobs on one cluster.", site_options()};
  return {{"file", {top_level}},       section(experiment_types()), section(dataset_types()),
          section(stage_types()),      section(model_types()),      section(representation_types()),
          section(evaluation_types()), {"site file", {site}}};
}

std::string wrapped(const std::string& text, size_t indent) {
  constexpr size_t width = 100;
  std::istringstream words(text);
  std::string lines;
  size_t column = indent;
  for (std::string word; words >> word; column += word.size()) {
    if (column > indent && column + 1 + word.size() > width) {
      lines.append(1, '\n').append(column = indent, ' ');
    } else if (column > indent) {
      lines += ' ';
      ++column;
    }
    lines += word;
  }
  return lines;
}

void print_overview() {
  static constexpr size_t name_width = 20;
  const auto print_entry = [](const auto& entry) {
    fmt::print("  {:<{}}{}\n", entry.name, name_width, wrapped(entry.summary, name_width + 2));
  };
  fmt::print("command (`ballast COMMAND --help` lists its arguments)\n");
  for (const Command& command : commands()) print_entry(command);
  for (const auto& [role, declarations] : sections()) {
    fmt::print("\n{}\n", role);
    for (const Declaration& declaration : declarations) print_entry(declaration);
  }
  fmt::print("\n`ballast help NAME` lists the options of any of these.\n");
}

void print_component(const std::string& role, const Declaration& declaration) {
  fmt::print("{}\n",
             wrapped(fmt::format("{} ({}): {}", declaration.name, role, declaration.summary), 0));
  for (const auto& [name, type, fallback, help] : declaration.options) {
    const std::string usual = fallback.empty()  ? "required"
                              : fallback == "~" ? "optional"
                                                : "default " + fallback;
    fmt::print("\n  {}\n      {}\n",
               wrapped(fmt::format("{}: {}; {}", name, type.description, usual), 4),
               wrapped(help, 6));
  }
}

void print_command(const Command& command) {
  std::vector<Texts> rows;
  for (const Argument& argument : command.arguments)
    rows.push_back({"  " + argument.name, argument.help});
  fmt::print("ballast {}: {}\n\n{}", command.name, command.summary, aligned(rows));
}

void print_named(const std::string& wanted) {
  Texts names;
  for (const Command& command : commands()) {
    if (names.emplace_back(command.name) == wanted) print_command(command);
  }
  for (const auto& [role, declarations] : sections()) {
    for (const Declaration& declaration : declarations) {
      if (names.emplace_back(declaration.name) == wanted) print_component(role, declaration);
    }
  }
  if (!std::ranges::contains(names, wanted))
    throw InputError("no help on '{}'; {}", wanted, suggestion(wanted, names));
}

void print_reference() {
  fmt::print(
      "# Reference\n\nWritten by `ballast help --markdown`. `ballast help NAME` prints one "
      "entry.\n\n## Commands\n");
  for (const Command& command : commands()) {
    fmt::print("\n### `ballast {}`\n\n{}\n\n| Argument | Meaning |\n|---|---|\n", command.name,
               command.summary);
    for (const Argument& argument : command.arguments)
      fmt::print("| `{}` | {} |\n", argument.name, argument.help);
  }
  for (const auto& [role, declarations] : sections()) {
    fmt::print("\n## The {}{}\n", role, declarations.size() > 1 ? "s" : "");
    for (const Declaration& declaration : declarations) {
      fmt::print("\n### `{}`\n\n{}\n", declaration.name, declaration.summary);
      if (!declaration.options.empty())
        fmt::print("\n| Option | Takes | Default | Meaning |\n|---|---|---|---|\n");
      for (const auto& [name, type, fallback, help] : declaration.options) {
        const std::string usual = fallback.empty()  ? "required"
                                  : fallback == "~" ? "none"
                                                    : fmt::format("`{}`", fallback);
        fmt::print("| `{}` | {} | {} | {} |\n", name, type.description, usual, help);
      }
    }
  }
}

void help(const Arguments& arguments, const Communicator& world) {
  world.on_root([&] {
    if (arguments.has("--markdown")) {
      print_reference();
    } else if (arguments.has("NAME")) {
      print_named(lower_case(arguments.text("NAME")));
    } else {
      print_overview();
    }
  });
}

}  // namespace

Command help_command() {
  using Takes = Argument::Takes;
  return {"help",
          "Lists the components of a config, or the options of one.",
          {{"NAME", "A dataset, stage, model, evaluation, experiment or command; or `config`.",
            Takes::optional_one},
           {"--markdown", "Print the whole reference.", Takes::nothing}},
          help};
}

}  // namespace ballast
