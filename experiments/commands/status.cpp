#include <ballast/cluster/run_status.hpp>
#include <ballast/core/string_utils.hpp>

#include "commands/study_arguments.hpp"

namespace ballast {
namespace {

void print_status(const Arguments& arguments, const Communicator& communicator) {
  communicator.run_on_root([&] {
    const std::string format = arguments.get_string("--format", "text");
    if (format != "text" && format != "json")
      throw InputError("--format: expected text or json, got '{}'", format);
    StringVector descriptions;
    StringVector failed_directories;
    for (const std::filesystem::path& directory :
         list_run_directories(arguments.get_string("DIR"))) {
      const Manifest manifest = Manifest::read(directory);
      const RunStatus run_status(directory, manifest);
      descriptions.push_back(format == "json" ? run_status.to_json() : run_status.to_text());
      if (run_status.get_state() == RunStatus::State::failed)
        failed_directories.push_back(directory);
    }
    if (format == "json") {
      fmt::print("{{\"runs\": [\n{}\n]}}\n", join(descriptions, ",\n"));
    } else {
      fmt::print("{}", join(descriptions, ""));
    }
    if (!failed_directories.empty())
      throw std::runtime_error(join(failed_directories) + ": the run has failed");
  });
}

}  // namespace

Command make_status_command() {
  return {"status",
          "Prints the progress of a run and the state of its jobs. Exits with status 1 if the run "
          "has failed.",
          {{"DIR", "The output directory of a run or a suite."},
           {"--format", "The output format: text or json. Default: text."}},
          print_status};
}

}  // namespace ballast
