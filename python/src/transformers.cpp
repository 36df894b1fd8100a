#include <ballast/api/fitted_transformer.hpp>
#include <ballast/api/region_masses.hpp>
#include <ballast/api/stage_chain.hpp>

#include "arrays.hpp"
#include "context.hpp"
#include "regions.hpp"
#include "sample.hpp"
#include "trees.hpp"

namespace ballast::python {
namespace {

nb::object convert_output(Sample sample) { return nb::cast(SampleHandle(std::move(sample))); }

nb::object convert_output(Matrix matrix) { return to_numpy(std::move(matrix)); }

template <class Transformer>
nb::object convert_output(Transformer transformer) {
  return nb::cast(std::move(transformer));
}

template <class Transformer, class Output>
nb::object convert_output(FitResult<Transformer, Output> result) {
  return nb::make_tuple(std::move(result.transformer), convert_output(std::move(result.output)));
}

template <class Transformer, class Result, class FitOptions>
void bind_fit_function(nb::class_<Transformer>& type, const char* name,
                       Result (*fit)(const Context&, const Sample&, const FitOptions&)) {
  type.def_static(
      name,
      [fit](const PythonContext& context, const SampleHandle& sample, const FitOptions& options) {
        return convert_output(
            compute(context, [=](const Context& native) { return fit(native, *sample, options); }));
      },
      "context"_a, "sample"_a, "options"_a);
}

template <class Transformer, class Result>
void bind_transform_method(nb::class_<Transformer>& type, const char* name,
                           Result (Transformer::*transform)(const Context&, const Sample&) const) {
  type.def(
      name,
      [transform](const Transformer& self, const PythonContext& context,
                  const SampleHandle& sample) {
        return convert_output(compute(
            context, [=](const Context& native) { return (self.*transform)(native, *sample); }));
      },
      "context"_a, "sample"_a);
}

// Binds the members that FittedTransformer and RegionMasses have in common.
template <class Transformer>
nb::class_<Transformer> bind_transformer(nb::module_& module, const char* name) {
  nb::class_<Transformer> type(module, name);
  bind_tree_conversions(type);
  bind_fit_function(type, "fit", Transformer::fit);
  bind_fit_function(type, "fit_transform", Transformer::fit_transform);
  bind_transform_method(type, "transform", &Transformer::transform);
  type.def_prop_ro("input_channels", &Transformer::get_input_channels, nb::rv_policy::copy)
      .def_prop_ro("feature_names", &Transformer::get_feature_names);
  return type;
}

std::vector<FittedTransformer> cast_transformer_list(const nb::list& transformers) {
  std::vector<FittedTransformer> stages;
  for (const nb::handle transformer : transformers)
    stages.push_back(nb::cast<const FittedTransformer&>(transformer));
  return stages;
}

void bind_stage_chain(nb::module_& module) {
  module.def(
      "compute_content_hashes",
      [](const PythonContext& context, const SampleHandle& sample, const std::string& mass) {
        return to_numpy(compute(context, [=](const Context& native) {
          return compute_content_hashes(native, *sample, mass);
        }));
      },
      "context"_a, "sample"_a, "mass"_a);
  module.def(
      "prepend_stages",
      [](const PythonContext& context, const FittedModel& model, const nb::list& transformers,
         const SampleHandle& training_sample) {
        const std::vector<FittedTransformer> stages = cast_transformer_list(transformers);
        return compute(context, [=](const Context& native) {
          return prepend_stages(native, model, stages, *training_sample);
        });
      },
      "context"_a, "model"_a, "transformers"_a, "training_sample"_a);
}

}  // namespace

void bind_transformers(nb::module_& module) {
  using std::string;
  using OptionalCount = std::optional<size_t>;
  nb::class_<TransformerOptions>(module, "TransformerOptions")
      .def(nb::init<string, string, std::uint64_t, string, OptionalCount>(), "pipeline"_a = "",
           "representation"_a = "", "seed"_a = default_seed, "mass"_a = "",
           "first_stage_index"_a = nb::none());
  auto transformer = bind_transformer<FittedTransformer>(module, "FittedTransformer");
  bind_fit_function(transformer, "fit_vectorise", FittedTransformer::fit_vectorise);
  bind_transform_method(transformer, "compute_diagrams", &FittedTransformer::compute_diagrams);
  bind_transform_method(transformer, "vectorise", &FittedTransformer::vectorise);
  transformer
      .def_prop_ro("output_channels", &FittedTransformer::get_output_channels, nb::rv_policy::copy)
      .def_prop_ro("diagram_channels", &FittedTransformer::get_diagram_channels)
      .def(
          "save",
          [](const FittedTransformer& self, const std::filesystem::path& file) {
            run_without_gil([&] { self.save(file); });
          },
          "file"_a)
      .def_static(
          "load",
          [](const std::filesystem::path& path, size_t case_index) {
            return run_without_gil([&] { return FittedTransformer::load(path, case_index); });
          },
          "path"_a, "case_index"_a = 0)
      .def(
          "prepend_stages",
          [](const FittedTransformer& self, const nb::list& transformers) {
            return prepend_stages(self, cast_transformer_list(transformers));
          },
          "transformers"_a);
  bind_stage_chain(module);

  nb::class_<RegionMassesOptions>(module, "RegionMassesOptions")
      .def(nb::init<string, OptionalCount, OptionalCount, std::uint64_t, string, OptionalCount,
                    OptionalCount, std::optional<double>, string, string>(),
           "pipeline"_a = "", "boxes"_a = nb::none(), "balls"_a = nb::none(),
           "seed"_a = default_seed, "mass"_a = "", "half_spaces"_a = nb::none(),
           "filters"_a = nb::none(), "excess"_a = nb::none(), "categories"_a = "",
           "category_axes"_a = "");
  bind_transformer<RegionMasses>(module, "RegionMasses")
      .def_prop_ro("regions",
                   [](const RegionMasses& self) { return to_python(self.get_regions()); });
}

}  // namespace ballast::python
