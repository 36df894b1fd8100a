#include <ballast/core/error.hpp>
#include <ballast/core/string_utils.hpp>
#include <ballast/measure/covariates.hpp>
#include <ballast/statistics/study_design.hpp>

#include <algorithm>
#include <set>

namespace ballast {
namespace {

// With fewer groups, no permutation of their averaged replicates reaches p <= 0.05.
constexpr size_t min_averaged_group_count = 6;
constexpr size_t units_per_spline_term = 10;
constexpr size_t max_spline_term_count = 4;

struct GroupComposition {
  std::set<size_t> strata;
  std::set<std::string> batches;
  size_t item_count = 0;
  size_t last_item_index = 0;  // of the item that added the last stratum
};

std::map<size_t, GroupComposition> compute_group_compositions(
    std::span<const LabelledItem> items, std::span<const ItemMetadata> metadata) {
  std::map<size_t, GroupComposition> groups;
  for (const LabelledItem& item : items) {
    GroupComposition& group = groups[item.group];
    if (group.strata.insert(item.stratum).second) group.last_item_index = item.item_index;
    group.batches.insert(metadata[item.item_index].batch);
    ++group.item_count;
  }
  return groups;
}

template <class Key>
size_t get_dense_index(std::map<Key, size_t>& indices, const Key& key) {
  return indices.try_emplace(key, indices.size()).first->second;
}

StudyDesign make_between_group_design(std::span<const LabelledItem> items,
                                      const std::map<size_t, GroupComposition>& groups) {
  StudyDesign design;
  std::map<std::set<std::string>, size_t> blocks;
  for (const LabelledItem& item : items) {
    design.rows.push_back(
        {item.stratum, item.group, get_dense_index(blocks, groups.at(item.group).batches)});
  }
  const std::string units =
      fmt::format("{} {}", groups.size(), groups.size() < items.size() ? "groups" : "items");
  design.description =
      blocks.size() == 1
          ? fmt::format("independent: labels are permuted between {}", units)
          : fmt::format("blocked: labels are permuted between {}, within each batch", units);
  return design;
}

StudyDesign make_within_group_design(std::span<const LabelledItem> items,
                                     std::span<const ItemMetadata> metadata,
                                     const std::map<size_t, GroupComposition>& groups) {
  size_t mixed_count = 0;
  size_t replicated_count = 0;
  size_t max_stratum_count = 0;
  bool has_replicates = false;
  const ItemMetadata* example = &metadata[items.front().item_index];
  for (const auto& [index, group] : groups) {
    replicated_count += group.item_count > 1 ? 1 : 0;
    if (group.strata.size() == 1) continue;
    if (mixed_count++ == 0) example = &metadata[group.last_item_index];
    max_stratum_count = std::max(max_stratum_count, group.strata.size());
    has_replicates = has_replicates || group.item_count > group.strata.size();
  }
  if (mixed_count == 1 ? groups.size() > 1 : 4 * mixed_count < replicated_count) {
    throw InputError(
        "group '{}' has several labels (item '{}' has '{}'), but only {} of {} groups do; give "
        "each group one label or, for a paired test, keep only the groups with several",
        example->group, example->id, example->label, mixed_count, groups.size());
  }
  // Replicates of one sample are correlated, so they are not exchangeable with the other samples.
  const bool averages_replicates = mixed_count >= min_averaged_group_count;
  StudyDesign design;
  std::map<std::pair<size_t, size_t>, size_t> units;
  for (const LabelledItem& item : items) {
    const std::pair key(item.group, averages_replicates ? item.stratum : item.item_index);
    design.rows.push_back({item.stratum, get_dense_index(units, key), item.group});
  }
  const bool is_paired = max_stratum_count == 2 && (averages_replicates || !has_replicates);
  design.description = fmt::format("{}: labels are permuted within each of {} groups",
                                   is_paired ? "paired" : "blocked", mixed_count);
  if (has_replicates) {
    design.description += averages_replicates ? ", whose items of one label are averaged"
                                              : ", whose items are taken as independent";
  }
  if (mixed_count < groups.size())
    design.description += fmt::format(" ({} more with one label)", groups.size() - mixed_count);
  return design;
}

// Appends the nonlinear terms of a natural cubic spline of nuisance column `column`, with knots at
// `term_count` + 1 quantiles, in the truncated power basis.
void append_spline_terms(std::vector<StudyDesign::Row>& rows, size_t column, size_t term_count) {
  DoubleVector values;
  for (const StudyDesign::Row& row : rows) values.push_back(row.nuisance_values[column]);
  std::ranges::sort(values);
  DoubleVector knots;
  for (size_t k = 0; k <= term_count; ++k) {
    const double quantile = 0.05 + 0.9 * divide_as_double(k, term_count);
    const double knot = values[static_cast<size_t>(quantile * static_cast<double>(values.size()))];
    if (knots.empty() || knot > knots.back()) knots.push_back(knot);
  }
  const double range = knots.back() - knots.front();
  const auto compute_cube_difference = [&](double x, size_t k) {
    const double above_knot = std::max(x - knots[k], 0.0) / range;
    const double above_last = std::max(x - knots.back(), 0.0) / range;
    return (above_knot * above_knot * above_knot - above_last * above_last * above_last) /
           ((knots.back() - knots[k]) / range);
  };
  for (StudyDesign::Row& row : rows) {
    const double x = row.nuisance_values[column];
    for (size_t k = 0; k + 2 < knots.size(); ++k) {
      row.nuisance_values.push_back(compute_cube_difference(x, k) -
                                    compute_cube_difference(x, knots.size() - 2));
    }
  }
}

void append_covariate_terms(StudyDesign& design, std::span<const LabelledItem> items,
                            std::span<const ItemMetadata> metadata) {
  std::vector<size_t> indices(items.size());
  std::ranges::transform(items, indices.begin(), &LabelledItem::item_index);
  const DataTree encoding = fit_covariate_encoding(metadata, indices);
  std::set<size_t> units;
  for (size_t i = 0; i < items.size(); ++i) {
    const ItemMetadata& item = metadata[indices[i]];
    design.rows[i].nuisance_values = encode_covariates(encoding, item.covariates, item.id);
    units.insert(design.rows[i].unit);
  }
  const Channels channels = list_covariate_channels(encoding);
  const size_t numeric_count = std::ranges::count(channels, numeric_covariate_unit, &Channel::unit);
  for (size_t column = 0; column < channels.size(); ++column) {
    if (channels[column].unit != numeric_covariate_unit) continue;
    append_spline_terms(design.rows, column,
                        std::clamp<size_t>(units.size() / (units_per_spline_term * numeric_count),
                                           1, max_spline_term_count));
  }
}

}  // namespace

StudyDesign StudyDesign::select_rows(std::span<const size_t> indices) const {
  StudyDesign selected{{}, scale, description};
  for (const size_t index : indices) selected.rows.push_back(rows[index]);
  return selected;
}

bool has_labels_within_groups(std::span<const LabelledItem> items) {
  std::map<size_t, size_t> strata;
  return std::ranges::any_of(items, [&](const LabelledItem& item) {
    return strata.try_emplace(item.group, item.stratum).first->second != item.stratum;
  });
}

bool requires_adjustment(std::span<const LabelledItem> items,
                         std::span<const ItemMetadata> metadata) {
  return has_labels_within_groups(items) || has_covariates(metadata) ||
         std::ranges::any_of(items, [&](const LabelledItem& item) {
           return metadata[item.item_index].batch != metadata[items.front().item_index].batch;
         });
}

StudyDesign make_block_design(std::span<const LabelledItem> items,
                              std::span<const ItemMetadata> metadata, LabelScale scale) {
  const auto groups = compute_group_compositions(items, metadata);
  StudyDesign design = has_labels_within_groups(items)
                           ? make_within_group_design(items, metadata, groups)
                           : make_between_group_design(items, groups);
  design.scale = scale;
  return design;
}

StudyDesign make_study_design(std::span<const LabelledItem> items,
                              std::span<const ItemMetadata> metadata, LabelScale scale) {
  StudyDesign design = make_block_design(items, metadata, scale);
  StringVector names;
  if (!items.empty() && has_covariates(metadata)) {
    append_covariate_terms(design, items, metadata);
    for (const auto& [name, value] : metadata.front().covariates) names.push_back(name);
  }
  std::map<std::string, size_t> batches;
  std::map<size_t, size_t> batch_by_block;
  bool varies_within_block = false;
  for (size_t i = 0; i < items.size(); ++i) {
    const size_t batch = get_dense_index(batches, metadata[items[i].item_index].batch);
    if (batch_by_block.try_emplace(design.rows[i].block, batch).first->second != batch)
      varies_within_block = true;
  }
  for (size_t i = 0; i < items.size() && varies_within_block; ++i) {
    for (const auto& [batch, index] : batches)
      design.rows[i].nuisance_values.push_back(metadata[items[i].item_index].batch == batch ? 1
                                                                                            : 0);
  }
  if (batches.size() > 1) names.emplace_back("the batch");
  if (!names.empty()) design.description += "; adjusted for " + join(names);
  return design;
}

std::vector<LabelledItem> select_complete_items(std::span<const LabelledItem> items,
                                                std::span<const ItemMetadata> metadata) {
  const bool has_batches =
      !std::ranges::all_of(metadata, &std::string::empty, &ItemMetadata::batch);
  std::vector<LabelledItem> complete_items(items.begin(), items.end());
  std::erase_if(complete_items, [&](const LabelledItem& labelled_item) {
    const ItemMetadata& item = metadata[labelled_item.item_index];
    return (has_batches && item.batch.empty()) ||
           std::ranges::any_of(item.covariates,
                               [](const auto& entry) { return entry.second.empty(); });
  });
  return complete_items;
}

}  // namespace ballast
