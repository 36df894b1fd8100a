#pragma once

#include <ballast/core/random.hpp>

#include "datasets/sample_files.hpp"

namespace ballast::testing {

/// Builds an FCS file of single-precision events, with the data offsets in the header only.
struct FcsWriter {
  StringVector detectors;
  std::vector<float> values;  ///< row-major, one row per event
  std::string keywords;       ///< each ends in '/'; they override the defaults
  std::string version = "FCS3.1";

  [[nodiscard]] std::string get_bytes() const {
    std::string text = fmt::format("/{}$MODE/L/$DATATYPE/F/$BYTEORD/1,2,3,4/$PAR/{}/$TOT/{}/",
                                   keywords, detectors.size(), values.size() / detectors.size());
    for (size_t i = 0; i < detectors.size(); ++i)
      text += fmt::format("$P{0}N/{1}/$P{0}B/32/$P{0}R/1024/", i + 1, detectors[i]);
    const size_t data_offset = 58 + text.size();
    const std::string data = to_bytes(values);
    return fmt::format("{:10}{:8}{:8}{:8}{:8}{:8}{:8}", version, 58, data_offset - 1, data_offset,
                       data_offset + data.size() - 1, 0, 0) +
           text + data;
  }
};

}  // namespace ballast::testing
