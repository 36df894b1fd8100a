#include <ballast/api/stored_region_test.hpp>
#include <ballast/core/error.hpp>
#include <ballast/formats/hdf5/ragged.hpp>
#include <ballast/formats/hdf5/tree_file.hpp>
#include <ballast/regions/rule_formatter.hpp>

#include "gil.hpp"
#include "regions.hpp"
#include "sample_output.hpp"
#include "trees.hpp"

namespace ballast::python {
namespace {

using hdf5::Group;

nb::dict read_measures(const Group& group, size_t begin, size_t end) {
  Channel channel;
  const std::vector<Measure> measures = run_without_gil([&] {
    const hdf5::RaggedReader reader(group);
    if (begin > end || end > reader.get_item_count()) {
      throw InputError("{}: the item range [{}, {}) is outside [0, {})", group.format_path(""),
                       begin, end, reader.get_item_count());
    }
    channel = reader.read_channel("");
    return reader.read(begin, end);
  });
  std::vector<const Measure*> pointers;
  for (const Measure& measure : measures) pointers.push_back(&measure);
  return make_ragged_array(pointers, channel);
}

nb::dict read_columns(const Group& group, const std::string& name) {
  nb::dict columns;
  for (hdf5::Column& column : run_without_gil([&] { return group.read_table(name); }))
    columns[decode_string(column.name)] = to_python(std::move(column.array));
  return columns;
}

nb::list read_regions(const Group& task) {
  return to_python(run_without_gil([&] {
    const RegionSpace space =
        deserialise_region_space(hdf5::read_tree(task.open_group("channels")));
    std::vector<RuleFormatter> formatters;
    for (size_t c = 0; c < space.channels.size(); ++c)
      formatters.push_back(make_identity_formatter(space, c));
    std::vector<RegionDescription> descriptions;
    for (const Region& region :
         deserialise_regions(hdf5::read_tree(task.open_group("regions")), space.channels)) {
      const RuleFormatter& formatter = formatters[region.channel];
      descriptions.push_back(formatter.describe_region(formatter.to_printed(region)));
    }
    return descriptions;
  }));
}

nb::list read_gates(const Group& case_group) {
  return to_python(run_without_gil([&] {
    const StoredRegionTest test(case_group);
    return test.list_gates(test.ranking.size());
  }));
}

}  // namespace

void bind_hdf5(nb::module_& module) {
  nb::class_<Group>(module, "Hdf5Group")
      .def_static("open", hdf5::open_versioned_file, "file"_a)
      .def("list_children", &Group::list_children)
      .def("contains", &Group::contains, "path"_a)
      .def("is_group", &Group::is_group, "path"_a)
      .def("open_group", &Group::open_group, "path"_a)
      .def("read_attributes", [](const Group& self) { return to_python(self.read_attributes()); })
      .def("read_shape", &Group::read_shape, "name"_a)
      .def(
          "read",
          [](const Group& self, const std::string& name) {
            return to_python(run_without_gil([&] { return self.read(name); }));
          },
          "name"_a)
      .def(
          "read_channel",
          [](const Group& self, const std::string& name) {
            return hdf5::RaggedReader(self).read_channel(name);
          },
          "name"_a)
      .def("read_measures", read_measures, "begin"_a, "end"_a)
      .def("read_regions", read_regions)
      .def("read_gates", read_gates)
      .def("read_table", read_columns, "name"_a)
      .def("read_tree", [](const Group& self) {
        return to_python(run_without_gil([&] { return hdf5::read_tree(self); }));
      });
}

}  // namespace ballast::python
