#pragma once

#include "program/cli_fixture.hpp"

namespace ballast::testing {

/// Writes the config `a.yaml`: a dataset of Poisson and Ginibre point processes, followed by
/// `extra_yaml`.
struct PointProcessFixture : CliFixture {
  void write_config(const std::string& extra_yaml) const {
    write_file("a.yaml",
               "seed: 4\n"
               "dataset:\n  type: classes\n  per_class: 30\n"
               "  classes: {a: {type: poisson, points: 40}, b: {type: ginibre, points: 40}}\n"
               "pipeline: [{type: cech, dimensions: [0, 1]}]\n" +
                   extra_yaml);
  }
};

inline void write_diagrams(const CliFixture& fixture) {
  fixture.write_file("first/x/1.pers", "0 0 1\n0 0 1\n");
  fixture.write_file("first/x/2.pers", "0 0 1\n");
  fixture.write_file("first/y/3.pers", "0 0 4\n0 0 inf\n");
  fixture.write_file("second/x/1.pers", "0 0 10\n");
}

}  // namespace ballast::testing
