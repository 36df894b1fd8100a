#pragma once

#include <ballast/estimators/candidate.hpp>
#include <ballast/estimators/item_source.hpp>
#include <ballast/estimators/labels.hpp>
#include <ballast/estimators/model.hpp>
#include <ballast/estimators/rule_rounding.hpp>
#include <ballast/statistics/matrix.hpp>

// Training and prediction, for every interface. The functions are collective, and return the same
// result on every rank. Lists of item indices are sorted.
namespace ballast {

/// Declares the options `model`, `evaluation` and `select`.
Options make_supervised_options();

/// Settings that do not change a model's predictions.
struct FitSettings {
  size_t rounded_rule_count = max_rounded_rules;  ///< passed to `round_rules`
  ReplayLog replay_log;                           ///< for checkpoints
  bool collects_evidence = true;                  ///< also fits the novelty reference
};

/// Selects one of `candidates` by cross-validation within `train_indices`, then fits it to all
/// those items. Identical items form one group in every inner split.
Model fit_model(const Context& context, const ItemSource& source, const Labels& labels,
                const Candidates& candidates, std::span<const size_t> train_indices, Seed seed,
                const FitSettings& settings = {});

/// Fits the final model of a config: `fit_model` on all labelled items, with the config's seed.
Model train_model(const Context& context, const ItemSource& source, const Labels& labels,
                  const Candidates& candidates, const FitSettings& settings = {});

/// Returns the predictions for the items of `source` at `indices`.
/// `on_item` is called in parallel with each local item after the pipeline, and its local position.
/// If `staged_values` is set, it receives the value of each item (row) after each round (column).
std::vector<Prediction> predict_items(
    const Communicator& communicator, const ItemSource& source, const Model& model,
    std::span<const size_t> indices,
    const std::function<void(size_t position, const Item&)>& on_item = {},
    DistributedMatrix* staged_values = nullptr);

}  // namespace ballast
