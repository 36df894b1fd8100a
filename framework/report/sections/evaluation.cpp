#include <ballast/config/yaml.hpp>
#include <ballast/core/string_utils.hpp>
#include <ballast/report/point_sample.hpp>
#include <ballast/report/sections/evaluation.hpp>

#include <algorithm>
#include <cmath>
#include <set>

namespace ballast {
namespace {

// Formats a component as its type, followed by those of `keys` that are set.
std::string format_component(const ConfigNode& block, const StringVector& keys) {
  const ConfigNode* type = block.find("type");
  if (type == nullptr) return to_flow_yaml(block);
  StringVector options;
  for (const std::string& key : keys) {
    const ConfigNode* value = block.find(key);
    if (value != nullptr && (value->is_scalar() || !value->children.empty()))
      options.push_back(key + ": " + (value->is_scalar() ? value->scalar : to_flow_yaml(*value)));
  }
  return type->scalar + (options.empty() ? "" : " (" + join(options) + ")");
}

std::string describe_protocol(const CaseResults& results, const CasePredictions& held_out,
                              const ConfigNode& config) {
  const size_t repeat_count = results.get_task_count() / held_out.fold_count;
  return fmt::format(
      "{}: {} test items in {}{}; seed {}", format_component(config["evaluation"], {}),
      held_out.repeats.front().items.size(),
      held_out.fold_count == 1 ? "one split" : fmt::format("{} folds", held_out.fold_count),
      repeat_count > 1 ? fmt::format(", repeated {} times", repeat_count) : "",
      config["seed"].scalar);
}

size_t get_score_count(const FoldPredictions& predictions) {
  return predictions.scores.size() / predictions.y_true.size();
}

// Plots the observed frequency against the mean predicted probability, in bins of equal size: that
// of the positive class or, without one, of each item's predicted class.
plot::Panel make_calibration_panel(const CasePredictions& held_out) {
  const FoldPredictions& predictions = held_out.repeats.front().predictions;
  const size_t count = predictions.y_true.size();
  DoubleVector probabilities;
  DoubleVector outcomes;
  for (size_t i = 0; i < count; ++i) {
    const size_t k = held_out.positive_class.value_or(static_cast<size_t>(predictions.y_pred[i]));
    probabilities.push_back(predictions.scores[i * held_out.classes.size() + k]);
    outcomes.push_back(predictions.y_true[i] == static_cast<double>(k) ? 1 : 0);
  }
  std::vector<size_t> order = make_iota(count);
  std::ranges::stable_sort(order, {}, [&](size_t i) { return probabilities[i]; });
  const size_t bin_size = ceil_div(count, std::clamp<size_t>(count / 15, 2, 10));
  plot::Line curve{.style = {held_out.positive_class.value_or(plot::neutral_series)},
                   .markers = true};
  for (size_t begin = 0, end = 0; begin < count; begin = end) {
    end = std::min(begin + bin_size, count);
    // Ties stay in one bin, because the items are often in the order of their labels.
    while (end < count && probabilities[order[end]] == probabilities[order[end - 1]]) ++end;
    curve.x.push_back(0);
    curve.y.push_back(0);
    for (size_t i = begin; i < end; ++i) {
      curve.x.back() += divide_as_double(probabilities[order[i]], end - begin);
      curve.y.back() += divide_as_double(outcomes[order[i]], end - begin);
    }
  }
  return {.title = "Calibration: " + (held_out.positive_class
                                          ? held_out.classes[*held_out.positive_class]
                                          : "the predicted class"),
          .x = {.label = "predicted probability", .low = -0.02, .high = 1.02},
          .y = {.label = "observed frequency", .low = -0.02, .high = 1.02},
          .marks = {plot::ReferenceLine{.style = {plot::neutral_series, "", true}}, curve}};
}

}  // namespace

void show_study_design(ReportPage& page, const CaseResults& results,
                       const CasePredictions& held_out) {
  const ConfigNode config = results.read_config();
  std::vector<size_t> class_sizes(held_out.classes.size());
  DoubleVector targets;
  std::set<size_t> groups;
  for (size_t i = 0; i < held_out.targets.size(); ++i) {
    if (std::isnan(held_out.targets[i])) continue;
    targets.push_back(held_out.targets[i]);
    groups.insert(held_out.groups[i]);
    if (!class_sizes.empty()) ++class_sizes[static_cast<size_t>(targets.back())];
  }
  PrintedTable table{.header = {"study", ""}};
  const auto add_row = [&](const std::string& name, const std::string& text) {
    if (!text.empty()) table.rows.push_back({{name}, {text}});
  };
  add_row("data", format_component(config["dataset"], {"path", "where", "covariates", "batch"}));
  add_row("items",
          fmt::format(
              "{} labelled{}", targets.size(),
              groups.size() < targets.size() ? fmt::format(", in {} groups", groups.size()) : ""));
  StringVector classes;
  for (size_t k = 0; k < class_sizes.size(); ++k)
    classes.push_back(fmt::format("{}: {}", held_out.classes[k], class_sizes[k]));
  add_row("class sizes", join(classes));
  add_row("positive class", results.positive_class);
  if (classes.empty() && !targets.empty())
    add_row("targets",
            fmt::format("{:.4g} to {:.4g}", std::ranges::min(targets), std::ranges::max(targets)));
  StringVector stages;
  for (const ConfigNode& stage : config["pipeline"].children)
    stages.push_back(format_component(stage, {"dimensions", "cofactor"}));
  add_row("pipeline", join(stages, ", then "));
  add_row("model", format_component(config["model"], {"max_regions", "rounds", "depth"}));
  add_row("protocol", describe_protocol(results, held_out, config));
  page.add_table(table);
}

plot::Line compute_roc_curve(const FoldPredictions& predictions, size_t class_index) {
  const size_t class_count = get_score_count(predictions);
  const auto get_score = [&](size_t i) {
    return predictions.scores[i * class_count + class_index];
  };
  std::vector<size_t> order = make_iota(predictions.y_true.size());
  std::erase_if(order, [&](size_t i) { return std::isnan(get_score(i)); });
  std::ranges::sort(order, std::greater(), get_score);
  const auto label = static_cast<double>(class_index);
  const size_t positive_count = std::ranges::count(predictions.y_true, label);
  plot::Line curve{{0}, {0}, {class_index}};
  size_t true_positive_count = 0;
  for (size_t i = 0; i < order.size(); ++i) {
    true_positive_count += predictions.y_true[order[i]] == label ? 1 : 0;
    const bool is_last = i + 1 == order.size();
    if (!is_last && get_score(order[i + 1]) == get_score(order[i])) continue;
    const double x =
        divide_as_double(i + 1 - true_positive_count, predictions.y_true.size() - positive_count);
    const double y = divide_as_double(true_positive_count, positive_count);
    // Steps of less than a pixel are merged.
    if (!is_last && x - curve.x.back() + y - curve.y.back() < 0.002) continue;
    curve.x.push_back(x);
    curve.y.push_back(y);
  }
  return curve;
}

void show_roc_and_calibration(ReportPage& page, const CasePredictions& held_out,
                              bool has_probabilities) {
  const FoldPredictions& predictions = held_out.repeats.front().predictions;
  if (predictions.y_true.empty()) return;
  plot::Panel roc{.title = "ROC",
                  .x = {.label = "1 − specificity", .low = -0.02, .high = 1.02},
                  .y = {.label = "sensitivity", .low = -0.02, .high = 1.02},
                  .marks = {plot::ReferenceLine{.style = {plot::neutral_series, "", true}}}};
  for (size_t k = 0; k < held_out.classes.size(); ++k) {
    if (held_out.positive_class ? k != *held_out.positive_class : k >= max_drawn_class_count)
      continue;
    plot::Line curve = compute_roc_curve(predictions, k);
    curve.style.label = held_out.classes[k];
    roc.add(std::move(curve));
  }
  plot::Figure figure{{roc}, 2, 280, 280};
  if (has_probabilities) figure.panels.push_back(make_calibration_panel(held_out));
  page.add_figure(
      "roc",
      fmt::format(
          "ROC curves of one class against the others, from the pooled held-out predictions "
          "of the first repeat; the diagonal is chance. {}",
          has_probabilities
              ? "In the calibration curve, each marker is a bin of test items, and the "
                "diagonal is perfect calibration."
              : "The scores are not probabilities, so there is no calibration curve."),
      figure);
}

void show_prediction_errors(ReportPage& page, const CasePredictions& held_out,
                            bool has_probabilities) {
  constexpr size_t max_listed_count = 15;
  const auto& [items, predictions] = held_out.repeats.front();
  const StringVector& classes = held_out.classes;
  const auto get_severity = [&](size_t i) {
    return classes.empty()
               ? std::abs(predictions.y_pred[i] - predictions.y_true[i])
               : predictions
                     .scores[i * classes.size() + static_cast<size_t>(predictions.y_pred[i])];
  };
  std::vector<size_t> errors = make_iota(items.size());
  std::erase_if(errors, [&](size_t i) {
    return predictions.y_pred[i] == predictions.y_true[i] || std::isnan(get_severity(i));
  });
  if (errors.empty()) {
    page.add_text("Every test item of the first repeat is predicted correctly.");
    return;
  }
  std::ranges::stable_sort(errors, std::greater(), get_severity);
  PrintedTable table{classes.empty()
                         ? "The largest errors of the first repeat"
                         : fmt::format("Misclassified items of the first repeat: {} of {}",
                                       errors.size(), items.size()),
                     {"item", "true", "predicted",
                      classes.empty()     ? "absolute error"
                      : has_probabilities ? "probability of the predicted class"
                                          : "score of the predicted class"}};
  if (errors.size() > max_listed_count && !classes.empty())
    table.add_note(fmt::format("The {} most confident errors are listed.", max_listed_count));
  errors.resize(std::min(errors.size(), max_listed_count));
  const auto make_target_cell = [&](double value) {
    return classes.empty() ? Cell::from_value(value) : Cell{classes[static_cast<size_t>(value)]};
  };
  for (const size_t i : errors) {
    table.rows.push_back({{held_out.ids.at(items[i])},
                          make_target_cell(predictions.y_true[i]),
                          make_target_cell(predictions.y_pred[i]),
                          Cell::from_value(get_severity(i))});
  }
  page.add_table(table);
}

}  // namespace ballast
