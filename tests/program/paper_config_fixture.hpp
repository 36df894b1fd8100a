#pragma once

#include "program/cli_fixture.hpp"

#include <fmt/core.h>

#include <cmath>

namespace ballast::testing {

inline std::string quote_config_path(const std::string& name) {
  return fmt::format("'{}'", (get_source_directory() / "configs" / name).string());
}

struct PaperConfigFixture : CliFixture {
  // Runs configs/paper/`config_name` into the output directory `a`.
  void run_paper_config(const std::string& config_name, const std::string& overrides) const {
    run(fmt::format("run {} --out a --set seed=100 {}", quote_config_path("paper/" + config_name),
                    overrides));
  }
};

inline bool is_close(double relative_tolerance, double value, double expected) {
  return std::abs(value / expected - 1) < relative_tolerance;
}

}  // namespace ballast::testing
