#pragma once

#include <ballast/estimators/item_source.hpp>

// The steps that all analyses share. An analysis has a settings type, whose constructor validates a
// resolved config (`seed` and the options of `get_analysis_declaration`) before any item is loaded,
// and a collective function. It makes no predictions, so stages and representations are fitted to
// all the items that it uses, without their labels.
namespace ballast {

/// The fraction of an analysis's progress that is assigned to loading its items.
inline constexpr double item_loading_fraction = 0.3;

Seed parse_seed(const ConfigNode& config);

/// Returns whether the labels of `items` are numeric values, according to `label_type` in `config`.
bool is_label_numeric(const ConfigNode& config, std::span<const ItemMetadata> items);

/// Throws an InputError about the analysis as a whole, at the key `experiment` if `config` has it.
[[noreturn]] void throw_analysis_error(const ConfigNode& config, std::string_view cause);

/// Loads the items of `source` with progress, and fits the stages to all of them. The result may
/// refer to `source`. Collective.
FittedItems load_fitted_items(const Context& context, const ItemSource& source,
                              const Pipeline& pipeline, Seed seed);

/// Like `ItemSource::fit_stages`, but reads the raw items with the sorted `indices`, and applies
/// `preprocess` (if set) before the pipeline. The result owns its items. Collective.
FittedItems compute_fitted_items(const Context& context, const ItemSource& source,
                                 const Pipeline& pipeline, std::span<const size_t> indices,
                                 Seed seed, const std::function<void(Item&)>& preprocess = {});

}  // namespace ballast
