#pragma once

#include <ballast/config/component.hpp>
#include <ballast/core/random.hpp>
#include <ballast/measure/dataset.hpp>

namespace ballast {

/// The inputs to dataset construction other than the dataset's config.
struct DataContext {
  Seed seed{0};
  std::filesystem::path config_dir;  ///< directory of the top-level config file
  std::filesystem::path data_dir;    ///< empty if no data directory is set
  /// For prediction, the channels that the model was trained on; labels are then optional. Null for
  /// training.
  const Channels* training_channels = nullptr;
  /// For prediction, the serialised InputSchema of the training data
  DataTree training_schema;
  bool is_regression = false;  ///< labels are regression targets, not classes
  /// The data is for a format 1 model, and is parsed by the rules that applied when it was trained.
  bool uses_format_1_rules = false;
  /// False for format inference and export, which keep auxiliary columns as coordinates.
  bool checks_auxiliary_columns = true;
  /// False if the caller applies the `mass` option itself: normalising twice changes the rounding.
  bool normalises_masses = true;
  /// The result of `scan_dataset_part` for each part, in order. If empty, the reader scans its
  /// files itself.
  std::span<const std::string> part_scans;

  /// Resolves the path in `path_option`. Searches the directory of the file that defines the option
  /// (the working directory for a command-line argument), then `config_dir`, then `data_dir`.
  /// Throws MissingDataError if it is not found.
  [[nodiscard]] std::filesystem::path resolve_path(const ConfigNode& path_option) const;
};

using DatasetFactory = Dataset(const ConfigNode& options, const DataContext& context);

const ComponentRegistry<DatasetFactory>& get_dataset_types();

/// Returns a resolved dataset config with `options`, for callers without a config file.
ConfigNode make_dataset_config(std::initializer_list<std::pair<const char*, std::string>> options);

/// Builds the dataset for the resolved config `options`. Items are validated on load (no NaN, no
/// negative weight) and normalised according to the `mass` option.
Dataset make_dataset(const ConfigNode& options, const DataContext& context);

/// Scans part `part_index` of `part_count` of a dataset's large text files. With the scans of all
/// parts in `DataContext::part_scans`, the dataset reads only the blocks of the requested items.
/// Errors in the data are left to `make_dataset`.
std::string scan_dataset_part(const ConfigNode& options, const DataContext& context,
                              size_t part_index, size_t part_count);

/// The attribute that marks a model's input schema as format 1.
inline constexpr const char* format_1_attribute = "uses_format_1_rules";

/// Reads the data at `path` as the training data was read, using the resolved `training_config` and
/// `training_schema`. The result has the channels and axis order of `training_channels`. Throws an
/// InputError if the data cannot be read and pooled in the same way.
Dataset make_prediction_dataset(const ConfigNode& training_config, const DataTree& training_schema,
                                const Channels& training_channels,
                                const std::filesystem::path& path);

}  // namespace ballast
