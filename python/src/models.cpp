#include <ballast/api/explanation.hpp>
#include <ballast/api/fitted_model.hpp>
#include <ballast/api/model_file.hpp>
#include <ballast/api/pipeline_choice.hpp>
#include <ballast/estimators/ensemble_members.hpp>
#include <ballast/measure/covariates.hpp>
#include <ballast/measure/fcs_units.hpp>

#include "arrays.hpp"
#include "config.hpp"
#include "context.hpp"
#include "regions.hpp"
#include "sample.hpp"
#include "trees.hpp"

namespace ballast::python {
namespace {

nb::tuple predict(const FittedModel& model, const PythonContext& context,
                  const SampleHandle& sample) {
  const std::vector<Answer> answers =
      compute(context, [=](const Context& native) { return model.predict(native, *sample); });
  DoubleVector values;
  Matrix scores{answers.size(), model.classes().size()};
  for (const Answer& answer : answers) {
    values.push_back(answer.value);
    scores.values.append_range(answer.scores);
  }
  if (!answers.empty()) scores.column_count = scores.values.size() / answers.size();
  return nb::make_tuple(
      to_numpy(std::move(values)), to_numpy(std::move(scores)),
      describe_outliers(answers, [](size_t index) { return "item " + std::to_string(index); }));
}

nb::dict detect_outliers(const FittedModel& model, const PythonContext& context,
                         const SampleHandle& sample) {
  Int64Vector point_counts;
  DoubleVector scores;
  Int64Vector flags;
  StringVector causes;
  for (const Answer& answer :
       compute(context, [=](const Context& native) { return model.predict(native, *sample); })) {
    point_counts.push_back(checked_cast<std::int64_t>(answer.point_count));
    scores.push_back(answer.novelty.score);
    flags.push_back(answer.novelty.is_outlier() ? 1 : 0);
    causes.push_back(answer.novelty.cause);
  }
  nb::dict columns;
  columns["point_count"] = to_numpy(std::move(point_counts));
  columns["outlier_score"] = to_numpy(std::move(scores));
  columns["is_outlier"] = to_numpy(std::move(flags)).attr("astype")("bool");
  columns["cause"] = causes;
  return columns;
}

nb::object export_region_table(const FittedModel& model, const PythonContext& context,
                               const SampleHandle& sample) {
  return to_numpy(compute(context, [=](const Context& native) {
    return compute_region_table(native, model, *sample);
  }));
}

nb::list export_region_points(const FittedModel& model, const PythonContext& context,
                              const SampleHandle& sample, size_t region_index) {
  nb::list tuples;
  for (RegionPoints& found : compute(context, [=](const Context& native) {
         return find_region_points(native, model, *sample, region_index);
       })) {
    tuples.append(nb::make_tuple(
        found.axes, to_python(make_int64_array(found.indices)),
        to_numpy(std::move(found.points.weights)),
        to_numpy(std::move(found.points.coordinates), {found.indices.size(), found.axes.size()})));
  }
  return tuples;
}

SampleHandle run_pipeline(const FittedModel& model, const PythonContext& context,
                          const SampleHandle& sample) {
  return compute(context, [=](const Context& native) {
    const Pipeline& pipeline = *model.get_model().pipeline;
    Sample output{.entries = std::vector<Sample::Entry>(sample->entries.size()),
                  .channels = pipeline.get_output_channels()};
    DataTree state = model.get_model().pipeline_state;
    state.groups.erase(covariate_state_name);
    model.for_each_input(native, *sample, [&](size_t index, Item& item) {
      pipeline.run_all(item, "", state);
      output.entries[index].item = std::move(item);
    });
    return SampleHandle(std::move(output));
  });
}

nb::tuple convert_to_data_units(const FittedModel& fitted_model, size_t channel_index,
                                size_t axis_index, nb::handle values) {
  const Model& model = fitted_model.get_model();
  const Channel& channel = model.pipeline->get_output_channels().at(channel_index);
  if (axis_index >= channel.axes.size()) throw nb::index_error("axis_index is out of range");
  const auto axis = model.pipeline->make_unscaled_axis(channel, axis_index, model.pipeline_state);
  DoubleVector coordinates = ArrayBuffer(values).get_view().to_doubles();
  for (double& coordinate : coordinates) coordinate = axis.to_data_units(coordinate);
  return nb::make_tuple(to_numpy(std::move(coordinates)), to_printed_unit(axis.unit));
}

nb::dict run_cross_validation(const PythonContext& context, const SampleHandle& sample,
                              const FitOptions& options) {
  CrossValidationResult validation = compute(
      context, [=](const Context& native) { return cross_validate(native, *sample, options); });
  nb::list folds;
  for (CrossValidationResult::Fold& fold : validation.folds) {
    const size_t item_count = fold.test_indices.size();
    const size_t score_count = fold.predictions.scores.size() / std::max<size_t>(item_count, 1);
    nb::dict entry;
    entry["repeat"] = fold.repeat;
    entry["fold"] = fold.fold;
    entry["test_indices"] = to_python(make_int64_array(fold.test_indices));
    entry["y_true"] = to_numpy(std::move(fold.predictions.y_true));
    entry["y_pred"] = to_numpy(std::move(fold.predictions.y_pred));
    entry["scores"] = to_numpy(std::move(fold.predictions.scores), {item_count, score_count});
    entry["metrics"] = fold.metrics;
    folds.append(entry);
  }
  nb::dict result;
  result["classes"] = validation.classes;
  result["folds"] = folds;
  result["repeat_metrics"] = validation.repeat_metrics;
  result["batch_metrics"] = validation.batch_metrics;
  return result;
}

nb::dict convert_explained_region(const ExplainedRegion& explained, const StringVector& classes) {
  nb::dict result = to_python(explained.region);
  result["threshold"] = explained.threshold;
  result["importance"] = explained.importance;
  result["effect"] = explained.effect;
  result["description"] = explained.description;
  const RegionEvidence& evidence = explained.evidence;
  nb::dict class_means;
  for (size_t k = 0; k < evidence.class_means.size(); ++k)
    class_means[nb::cast(classes[k])] = evidence.class_means[k];
  result["class_means"] = class_means;
  result["effect_size"] = evidence.effect_size;
  result["held_out_score"] = evidence.held_out_score;
  result["stability"] = evidence.stability;
  result["duplicate_of"] = evidence.duplicate_of;
  return result;
}

nb::list convert_explained_regions(const FittedModel& model) {
  nb::list regions;
  for (const ExplainedRegion& region : run_without_gil([&] { return list_regions(model); }))
    regions.append(convert_explained_region(region, model.get_model().evidence.classes));
  return regions;
}

nb::dict explain_items(const PythonContext& context, const FittedModel& model,
                       const SampleHandle& sample, std::optional<size_t> class_index) {
  const std::vector<ItemAttribution> attributions = compute(context, [=](const Context& native) {
    return compute_attributions(native, model, *sample, class_index);
  });
  Int64Vector class_indices;
  StringVector score_names;
  DoubleVector base_values;
  Matrix masses{attributions.size(), attributions.empty() ? list_regions(model).size()
                                                          : attributions.front().masses.size()};
  Matrix contributions = masses;
  for (const ItemAttribution& attribution : attributions) {
    class_indices.push_back(checked_cast<std::int64_t>(attribution.class_index));
    score_names.push_back(attribution.score_name);
    base_values.push_back(attribution.base_value);
    masses.values.append_range(attribution.masses);
    contributions.values.append_range(attribution.contributions);
  }
  nb::dict result;
  result["class_indices"] = to_numpy(std::move(class_indices));
  result["score_names"] = score_names;
  result["base_values"] = to_numpy(std::move(base_values));
  result["masses"] = to_numpy(std::move(masses));
  result["contributions"] = to_numpy(std::move(contributions));
  return result;
}

nb::list list_members(const FittedModel& model) {
  nb::list members;
  const StackedModel* stack = find_stacked_model(model.get_model());
  if (stack == nullptr) return members;
  for (const MemberSummary& member : stack->get_members())
    members.append(
        nb::make_tuple(member.name, member.weight, member.validation_score, member.p_value));
  const ChanceTest& test = model.get_model().evidence.chance_test;
  members.append(nb::make_tuple(StackedModel::kind, 1.0, test.score, test.p_value));
  return members;
}

std::string format_gates(const nb::sequence& tuples) {
  std::vector<Gate> gates;
  gates.reserve(nb::len(tuples));
  for (const nb::handle gate : tuples) {
    gates.push_back({nb::cast<std::string>(gate[0]), nb::cast<std::string>(gate[1]),
                     nb::cast<StringVector>(gate[2])});
  }
  return format_gating_ml(gates);
}

void bind_fitted_model(nb::module_& module) {
  using Path = std::filesystem::path;
  nb::class_<FittedModel> type(module, "FittedModel");
  bind_tree_conversions(type);
  type.def_static(
          "fit",
          [](const PythonContext& context, const SampleHandle& sample, const FitOptions& options) {
            return compute(context, [=](const Context& native) {
              return FittedModel::fit(native, *sample, options);
            });
          },
          "context"_a, "sample"_a, "options"_a)
      .def_static(
          "load",
          [](const Path& file, size_t case_index, size_t task_index) {
            return run_without_gil(
                [&] { return FittedModel(read_model(file, case_index, task_index)); });
          },
          "file"_a, "case_index"_a = 0, "task_index"_a = 0)
      .def("predict", predict, "context"_a, "sample"_a)
      .def("detect_outliers", detect_outliers, "context"_a, "sample"_a)
      .def("compute_region_table", export_region_table, "context"_a, "sample"_a)
      .def("find_region_points", export_region_points, "context"_a, "sample"_a, "region_index"_a)
      .def("convert_to_data_units", convert_to_data_units, "channel_index"_a, "axis_index"_a,
           "values"_a)
      .def("run_pipeline", run_pipeline, "context"_a, "sample"_a)
      .def(
          "save",
          [](const FittedModel& self, const Path& file, nb::handle metadata) {
            const DataTree groups = metadata.is_none() ? DataTree() : parse_tree(metadata);
            run_without_gil([&] { write_model(file, self.get_model(), groups); });
          },
          "file"_a, "metadata"_a = nb::none())
      .def_prop_ro(
          "is_probabilistic",
          [](const FittedModel& self) { return self.get_model().predictor->is_probabilistic(); })
      .def_prop_ro("members", list_members)
      .def_prop_ro("classes", &FittedModel::classes)
      .def_prop_ro("config",
                   [](const FittedModel& self) { return to_python(self.get_model().config); })
      .def_prop_ro("input_channels",
                   [](const FittedModel& self) { return self.get_model().input_channels; })
      .def_prop_ro(
          "output_channels",
          [](const FittedModel& self) { return self.get_model().pipeline->get_output_channels(); })
      .def_prop_ro("selection",
                   [](const FittedModel& self) { return to_python(self.get_model().selection); });
}

}  // namespace

void bind_models(nb::module_& module) {
  using std::string;
  nb::class_<FitOptions>(module, "FitOptions")
      .def(nb::init<string, string, bool, std::uint64_t, string, string, string>(),
           "pipeline"_a = "", "model"_a = "", "is_regression"_a = false, "seed"_a = default_seed,
           "select"_a = "", "evaluation"_a = "", "mass"_a = "");
  bind_fitted_model(module);
  module.def(
      "choose_default_pipeline",
      [](const PythonContext& context, const SampleHandle& sample, bool is_regression,
         bool is_mass_cytometry) {
        return compute(context, [=](const Context& native) {
          return choose_default_pipeline(native, *sample, {is_regression, is_mass_cytometry});
        });
      },
      "context"_a, "sample"_a, "is_regression"_a = false, "is_mass_cytometry"_a = false);
  module.def("cross_validate", run_cross_validation, "context"_a, "sample"_a, "options"_a);
  module.def("has_regions", has_regions, "model"_a);
  module.def("list_regions", convert_explained_regions, "model"_a);
  module.def(
      "list_gates",
      [](const FittedModel& model) {
        return to_python(run_without_gil([&] { return list_gates(model); }));
      },
      "model"_a);
  module.def("format_gating_ml", format_gates, "gates"_a);
  module.def("compute_attributions", explain_items, "context"_a, "model"_a, "sample"_a,
             "class_index"_a = nb::none());
}

}  // namespace ballast::python
