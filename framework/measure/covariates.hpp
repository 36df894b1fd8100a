#pragma once

#include <ballast/measure/dataset.hpp>

// Covariates as model input. Each encoded column becomes a channel with one point on one axis, so
// an interval of it is a region like any other.
namespace ballast {

/// The `unit` of the channel of a numeric covariate, and of the 0/1 indicator of one level.
inline constexpr const char* numeric_covariate_unit = "covariate";
inline constexpr const char* indicator_covariate_unit = "categorical covariate";

inline bool is_covariate(const Channel& channel) {
  return channel.unit == numeric_covariate_unit || channel.unit == indicator_covariate_unit;
}

/// The group of a model's pipeline state that holds its covariate encoding, if it has one.
inline constexpr const char* covariate_state_name = "covariates";

bool has_covariates(std::span<const ItemMetadata> items);

/// Returns the encoding of the covariates of `items`. A covariate is numeric if all its values are
/// finite numbers, and otherwise has an indicator per level, or one for two levels. The encoded
/// levels and the imputed values (the median, or the most frequent level) depend only on the items
/// at `training_indices`. Throws an InputError if a covariate cannot be encoded.
DataTree fit_covariate_encoding(std::span<const ItemMetadata> items,
                                std::span<const size_t> training_indices);

/// Returns one channel per encoded column.
Channels list_covariate_channels(const DataTree& encoding);

/// Returns one value per encoded column. Throws an InputError that names the item by `id` if
/// `covariates` lacks a name, or has a value that is invalid for it.
DoubleVector encode_covariates(const DataTree& encoding, const Covariates& covariates,
                               const std::string& id);

/// Returns `channels`, followed by those of the covariate encoding in `pipeline_state`, if any.
Channels append_covariate_channels(Channels channels, const DataTree& pipeline_state);

/// Sets the channels of the covariate encoding in `pipeline_state`, if any, from `item.covariates`.
void set_covariate_channels(Item& item, const std::string& id, const DataTree& pipeline_state);

}  // namespace ballast
