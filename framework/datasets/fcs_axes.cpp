#include <ballast/core/error.hpp>
#include <ballast/core/utf8.hpp>
#include <ballast/datasets/fcs_axes.hpp>

namespace ballast {
namespace {

constexpr const char* fcs_axes_array = "fcs_axes";
constexpr size_t fcs_axis_field_count = 4;

}  // namespace

void write_fcs_axes(DataTree& input_schema, std::span<const FcsAxis> axes) {
  StringVector fields;
  for (const auto& [channel, axis, detector, scaling] : axes)
    fields.append_range(StringVector{channel, axis, replace_invalid_utf8(detector),
                                     std::string(to_string(scaling))});
  if (!fields.empty()) input_schema.arrays[fcs_axes_array] = {std::move(fields)};
}

std::vector<FcsAxis> read_fcs_axes(const DataTree& input_schema) {
  if (!input_schema.arrays.contains(fcs_axes_array)) return {};
  const StringVector& fields = input_schema.get_strings(fcs_axes_array);
  std::vector<FcsAxis> axes;
  for (size_t i = 0; i + fcs_axis_field_count <= fields.size(); i += fcs_axis_field_count) {
    const auto scaling = find_fcs_scaling(fields[i + 3]);
    if (!scaling) throw InputError("{}: unknown scaling '{}'", fcs_axes_array, fields[i + 3]);
    axes.push_back({fields[i], fields[i + 1], fields[i + 2], *scaling});
  }
  return axes;
}

}  // namespace ballast
