#pragma once

#include "program/cli_fixture.hpp"

namespace ballast::testing {

struct RingsFixture : CliFixture {
  RingsFixture() {
    write_file("rings.csv", make_rings_csv(60, 1));
    write_file("a.yaml", R"(
dataset: {type: table, path: rings.csv}
pipeline: [standardise, {type: cech, dimensions: [0, 1]}, birth_persistence]
model: {type: bba, rounds: 8, centre_count: 20}
evaluation: {type: cross_validation, folds: 3, repeats: 2}
)");
  }

  [[nodiscard]] auto count_files(const std::string& directory) const {
    return std::distance(std::filesystem::directory_iterator(get_path() / directory), {});
  }
};

}  // namespace ballast::testing
