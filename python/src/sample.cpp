#include "sample.hpp"

#include <ballast/api/dataset_loading.hpp>
#include <ballast/api/sample_source.hpp>
#include <ballast/core/error.hpp>
#include <ballast/datasets/infer_dataset.hpp>
#include <ballast/estimators/labels.hpp>
#include <ballast/formats/cells.hpp>

#include "arrays.hpp"
#include "config.hpp"
#include "context.hpp"
#include "sample_input.hpp"
#include "sample_output.hpp"
#include "trees.hpp"

namespace ballast::python {
namespace {

// In the order of SplitAssignment.
constexpr std::array<std::string_view, 3> split_names{"", "train", "test"};

SplitAssignment parse_split(const std::string& name) {
  const auto* const found = std::ranges::find(split_names, name);
  if (found == split_names.end())
    throw InputError("expected the split 'train', 'test' or '', got '{}'", name);
  return static_cast<SplitAssignment>(found - split_names.begin());
}

// Calls `assign` with each entry of `sample` and its element of the argument `name`, if it is set.
template <class T, class Assign>
void assign_to_entries(Sample& sample, const char* name, std::optional<std::vector<T>> values,
                       const Assign& assign) {
  if (!values) return;
  if (values->size() != sample.entries.size()) {
    throw InputError("{}: expected one value for each of {} items, got {}", name,
                     sample.entries.size(), values->size());
  }
  for (size_t i = 0; i < values->size(); ++i) assign(sample.entries[i], std::move((*values)[i]));
}

std::optional<DoubleVector> read_item_weights(nb::handle weights) {
  if (weights.is_none()) return std::nullopt;
  const auto read = [&] {
    const ArrayBuffer buffer(weights);
    if (buffer.get_view().axis_count != 1) buffer.get_view().throw_invalid_shape("one axis");
    return buffer.get_view().to_doubles();
  };
  return run_with_error_context([] { return "weights"; }, read);
}

void construct_sample(SampleHandle* self, Channels channels, const std::vector<nb::object>& values,
                      std::optional<StringVector> labels, std::optional<StringVector> groups,
                      nb::handle weights, std::optional<StringVector> splits, size_t first_index,
                      bool is_transformed, const std::string& infinite_death,
                      std::optional<Int64Vector> content_hashes,
                      std::optional<std::vector<Covariates>> covariates,
                      std::optional<StringVector> batches) {
  using Entry = Sample::Entry;
  Sample sample = make_sample(std::move(channels), values,
                              {first_index, is_transformed, InfiniteDeath::parse(infinite_death)});
  assign_to_entries(sample, "labels", std::move(labels),
                    [](Entry& entry, std::string label) { entry.label = std::move(label); });
  assign_to_entries(sample, "groups", std::move(groups),
                    [](Entry& entry, std::string group) { entry.group = std::move(group); });
  assign_to_entries(sample, "covariates", std::move(covariates),
                    [](Entry& entry, Covariates row) { entry.covariates = std::move(row); });
  assign_to_entries(sample, "batches", std::move(batches),
                    [](Entry& entry, std::string batch) { entry.batch = std::move(batch); });
  assign_to_entries(sample, "weights", read_item_weights(weights),
                    [](Entry& entry, double weight) { entry.weight = weight; });
  assign_to_entries(sample, "splits", std::move(splits),
                    [](Entry& entry, const std::string& name) { entry.split = parse_split(name); });
  assign_to_entries(
      sample, "content_hashes", std::move(content_hashes),
      [&](Entry& /*entry*/, std::int64_t hash) { sample.content_hashes.push_back(hash); });
  new (self) SampleHandle(std::move(sample));
}

Channels get_channels(const SampleHandle& sample) {
  return sample->channels.empty() ? infer_channels(Communicator(), *sample) : sample->channels;
}

nb::list convert_to_items(const SampleHandle& sample, nb::handle array_type, nb::handle graph_type,
                          nb::handle history, nb::handle content_hashes, nb::handle origin) {
  const ItemAnnotations annotations{array_type, graph_type, history, content_hashes, origin};
  return sample->channels.empty() ? make_items(*sample, get_channels(sample), annotations)
                                  : make_items(*sample, sample->channels, annotations);
}

nb::dict get_ragged(const SampleHandle& sample, size_t channel_index) {
  const Channel channel = get_channels(sample).at(channel_index);
  return make_ragged_array(list_measures(*sample, channel), channel);
}

size_t count_value_elements(const Item::Value& value) {
  if (const auto* measure = std::get_if<Measure>(&value)) return measure->coordinates.size();
  if (const auto* image = std::get_if<Image>(&value)) return image->values.size();
  if (const auto* graph = std::get_if<Graph>(&value))
    return graph->get_vertex_count() + graph->get_edges().size();
  return std::get<DistanceMatrix>(value).lower_triangle.size();
}

size_t count_elements(const SampleHandle& sample) {
  size_t count = 0;
  for (const Sample::Entry& entry : sample->entries) {
    count += entry.measure.coordinates.size();
    for (const auto& [name, value] : entry.item.channels) count += count_value_elements(value);
  }
  return count;
}

// Returns a getter of the list of `get_string(entry)` for all entries.
template <class StringGetter>
auto make_list_getter(StringGetter get_string) {
  return [get_string](const SampleHandle& sample) {
    nb::list strings;
    for (const Sample::Entry& entry : sample->entries)
      strings.append(decode_string(std::invoke(get_string, entry)));
    return strings;
  };
}

std::vector<Covariates> list_entry_covariates(const SampleHandle& sample) {
  std::vector<Covariates> rows;
  for (const Sample::Entry& entry : sample->entries) rows.push_back(entry.covariates);
  return rows;
}

nb::object get_origin(const SampleHandle& sample) {
  const std::optional<Sample::Origin>& origin = sample->origin;
  if (!origin) return nb::none();
  nb::dict result;
  result["config"] = to_python(origin->config);
  result["input_schema"] = to_python(origin->input_schema);
  result["is_mass_cytometry"] = origin->is_mass_cytometry;
  result["notes"] = to_python(Array{origin->notes});
  return result;
}

nb::object infer_dataset_config(const PythonContext& context, const std::filesystem::path& path,
                                const std::string& encoding) {
  return to_python(compute(context, [=](const Context& native) {
    const ExecutionScope scope = native.make_scope();
    ConfigNode config;
    native.communicator.run_and_sync_errors(
        [&] { config = infer_dataset(path, {encoding, has_continuous_labels}).config; });
    return config;
  }));
}

void bind_channel(nb::module_& module) {
  const auto get_state = [](const Channel& self) {
    return nb::make_tuple(std::string(to_string(self.kind)), self.name, self.axes, self.unit,
                          self.homology_dimension);
  };
  nb::class_<Channel>(module, "Channel")
      .def(
          "__init__",
          [](Channel* self, const std::string& kind, const std::string& name,
             const StringVector& axes, const std::string& unit,
             std::optional<size_t> homology_dimension) {
            new (self) Channel{name, parse_kind(kind), axes, unit, homology_dimension};
          },
          "kind"_a, "name"_a = "", "axes"_a = nb::tuple(), "unit"_a = "",
          "homology_dimension"_a = nb::none())
      .def_prop_ro("kind", [](const Channel& self) { return std::string(to_string(self.kind)); })
      .def_ro("name", &Channel::name)
      .def_ro("axes", &Channel::axes)
      .def_ro("unit", &Channel::unit)
      .def_ro("homology_dimension", &Channel::homology_dimension)
      .def("__eq__", &Channel::operator==, nb::is_operator())
      .def("__hash__", [](const Channel& self) { return std::hash<std::string>()(self.name); })
      .def(
          "__repr__",
          [get_state](const Channel& self) { return nb::str("Channel{}").format(get_state(self)); })
      .def("__reduce__", [get_state](const Channel& self) {
        return nb::make_tuple(nb::type<Channel>(), get_state(self));
      });
}

}  // namespace

void bind_sample(nb::module_& module) {
  bind_channel(module);
  nb::class_<SampleHandle>(module, "Sample")
      .def("__init__", construct_sample, "channels"_a, "values"_a, "labels"_a = nb::none(),
           "groups"_a = nb::none(), "weights"_a = nb::none(), "splits"_a = nb::none(),
           "first_index"_a = 0, "is_transformed"_a = false, "infinite_death"_a = "auto",
           "content_hashes"_a = nb::none(), "covariates"_a = nb::none(), "batches"_a = nb::none())
      .def("__len__", [](const SampleHandle& self) { return self->entries.size(); })
      .def_prop_ro("channels", get_channels)
      .def_prop_ro("labels", make_list_getter(&Sample::Entry::label))
      .def_prop_ro("groups", make_list_getter(&Sample::Entry::group))
      .def_prop_ro("batches", make_list_getter(&Sample::Entry::batch))
      .def_prop_ro("covariates", list_entry_covariates)
      .def_prop_ro("ids", make_list_getter(&Sample::Entry::id))
      .def_prop_ro("splits", make_list_getter([](const Sample::Entry& entry) {
                     return std::string(split_names.at(std::to_underlying(entry.split)));
                   }))
      .def_prop_ro("origin", get_origin)
      .def_prop_ro("element_count", count_elements)
      .def("get_ragged", get_ragged, "channel_index"_a)
      .def("to_items", convert_to_items, "array_type"_a, "graph_type"_a, "history"_a.none(),
           "content_hashes"_a.none(), "origin"_a.none());
  module.def(
      "normalise_label", [](const std::string& label) { return normalise_label(label); },
      "label"_a);
  module.def(
      "has_continuous_labels",
      [](const StringVector& labels) {
        std::vector<ItemMetadata> items;
        for (const std::string& label : labels) items.push_back({.label = label});
        return has_continuous_labels(items);
      },
      "labels"_a);
  module.def(
      "load_dataset",
      [](const PythonContext& context, const nb::str& path_or_yaml, std::uint64_t seed) {
        return compute(context, [text = encode_string(path_or_yaml), seed](const Context& native) {
          return SampleHandle(load_dataset(native, text, seed));
        });
      },
      "context"_a, "path_or_yaml"_a, "seed"_a = default_seed);
  module.def("infer_dataset_config", infer_dataset_config, "context"_a, "path"_a,
             "encoding"_a = "");
}

}  // namespace ballast::python
