#pragma once

#include <ballast/datasets/datasets.hpp>

namespace ballast {

struct InferenceOptions {
  std::string encoding;  ///< empty for UTF-8
  /// Returns whether the items' labels are regression targets. If empty, they are classes.
  std::function<bool(std::span<const ItemMetadata>)> detect_regression;
};

/// An inferred dataset config with only the necessary options, and the dataset that it reads.
struct InferredDataset {
  ConfigNode config;
  Dataset dataset;              ///< its masses are not normalised
  StringVector ignore_reasons;  ///< one sentence for each column in `ignore`
  bool is_regression = false;
  bool is_mass_cytometry = false;
};

/// Infers the dataset type of the file or directory `path`, and the roles of a table's columns.
/// `ballast init` and `load_dataset` use it; a run infers neither.
InferredDataset infer_dataset(const std::filesystem::path& path, const InferenceOptions& options);

}  // namespace ballast
