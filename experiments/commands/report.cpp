#include <ballast/report/sections/report.hpp>

#include "commands/study_arguments.hpp"

#include <fmt/core.h>

namespace ballast {
namespace {

void generate_report(const Arguments& arguments, const Communicator& communicator) {
  communicator.run_on_root([&] {
    const StringVector& directories = arguments.get_all("DIR");
    const std::string output_directory =
        arguments.get_string("--out", directories.size() == 1 ? directories[0] : "report");
    const auto case_index =
        arguments.has("--case") ? std::optional(arguments.get_integer("--case")) : std::nullopt;
    warn_about_outdated_results(directories);
    const ReplacePolicy policy{arguments.has("--overwrite")};
    fmt::print("{}\n", write_report(directories, output_directory, case_index, policy).string());
  });
}

}  // namespace

Command make_report_command() {
  using Arity = Argument::Arity;
  return {"report",
          "Writes report.html, one page of scores and figures, and each figure as an SVG file.",
          {{"DIR", "The output directories of runs or suites.", Arity::many},
           {"--out", "The output directory. Default: DIR, or `report` if there are several."},
           {"--case", "The index of the case to show in full. Default: the first few cases.",
            Arity::one_integer},
           {"--overwrite", "Replace a report.html or figures that Ballast did not write.",
            Arity::zero}},
          generate_report};
}

}  // namespace ballast
