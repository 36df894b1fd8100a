#include <ballast/core/error.hpp>
#include <ballast/formats/hdf5/anndata.hpp>

#include <fmt/core.h>

#include <cmath>
#include <unordered_map>

namespace ballast::hdf5 {
namespace {

Group open_annotation_group(const Group& root, const std::string& path) {
  if (root.is_group(path)) return root.open_group(path);
  if (!root.contains(path))
    throw InputError("{}: is missing; expected an AnnData file", root.format_path(path));
  throw InputError("{}: has the format of anndata 0.6; read and write it with a newer version",
                   root.format_path(path));
}

template <class Value>
std::optional<AnnotationColumn> encode_annotations(const std::vector<Value>& values,
                                                   size_t max_category_count) {
  AnnotationColumn column{.codes = Int64Vector(values.size(), -1)};
  std::unordered_map<Value, std::int64_t> codes;
  for (size_t row = 0; row < values.size(); ++row) {
    if constexpr (std::is_floating_point_v<Value>) {
      if (std::isnan(values[row])) continue;
    }
    const auto [entry, is_new] = codes.try_emplace(values[row], std::ssize(codes));
    if (codes.size() > max_category_count) return std::nullopt;
    if (is_new) column.categories.push_back(fmt::format("{}", values[row]));
    column.codes[row] = entry->second;
  }
  return column;
}

StringVector format_annotations(const Array& array) {
  return std::visit(
      [](const auto& values) {
        StringVector strings(values.size());
        for (size_t i = 0; i < values.size(); ++i) strings[i] = fmt::format("{}", values[i]);
        return strings;
      },
      array.values);
}

}  // namespace

AnnotationFrame::AnnotationFrame(const Group& root, const std::string& path)
    : group_(open_annotation_group(root, path)) {
  const auto attributes = group_.read_attributes();
  const auto index = attributes.find("_index");
  const auto* name = index == attributes.end() ? nullptr : std::get_if<std::string>(&index->second);
  if (name == nullptr || find_row_array(*name).empty())
    throw InputError("{}: has no index; expected an AnnData data frame", root.format_path(path));
  index_name_ = *name;
  const Shape shape = group_.read_shape(find_row_array(index_name_));
  if (shape.size() != 1)
    throw InputError("{}: has {} axes, expected 1", group_.format_path(index_name_), shape.size());
  row_count_ = shape[0];
}

// Returns the path of the column's array with one value per row; empty for an unknown encoding.
std::string AnnotationFrame::find_row_array(const std::string& name) const {
  if (!group_.is_group(name)) return group_.contains(name) ? name : "";
  if (name == "__categories") return "";
  for (const char* child : {"/codes", "/values"}) {
    if (group_.contains(name + child)) return name + child;
  }
  return "";
}

StringVector AnnotationFrame::list_columns() const {
  StringVector names = group_.list_children();
  std::erase_if(names, [&](const std::string& name) {
    return name == index_name_ || find_row_array(name).empty();
  });
  return names;
}

StringVector AnnotationFrame::read_index() const {
  StringVector names;
  if (const auto column = read_column(index_name_, row_count_)) {
    for (const std::int64_t code : column->codes)
      names.push_back(code < 0 ? "" : column->categories[code]);
  }
  return names;
}

Int64Vector AnnotationFrame::read_integers(const std::string& path) const {
  Array array = group_.read(path);
  auto* const values = std::get_if<Int64Vector>(&array.values);
  if (values == nullptr || values->size() != row_count_)
    throw InputError("{}: expected {} integers", group_.format_path(path), row_count_);
  return std::move(*values);
}

std::optional<AnnotationColumn> AnnotationFrame::read_column(const std::string& name,
                                                             size_t max_category_count) const {
  const std::string path = find_row_array(name);
  if (group_.read_shape(path) != Shape{row_count_})
    throw InputError("{}: expected {} values, one per row", group_.format_path(path), row_count_);
  // anndata 0.7 stores the categories of all columns in one group.
  const std::string categories_path = path == name ? "__categories/" + name : name + "/categories";
  if (const std::string array_path = find_row_array(categories_path); !array_path.empty()) {
    AnnotationColumn column{format_annotations(group_.read(array_path)), read_integers(path)};
    for (const std::int64_t code : column.codes) {
      if (code >= -1 && code < std::ssize(column.categories)) continue;
      throw InputError("{}: has the code {}, but there are {} categories", group_.format_path(path),
                       code, column.categories.size());
    }
    return column;
  }
  auto column =
      std::visit([&](const auto& values) { return encode_annotations(values, max_category_count); },
                 group_.read(path).values);
  if (column && path != name && group_.contains(name + "/mask")) {
    const Int64Vector mask = read_integers(name + "/mask");
    for (size_t row = 0; row < row_count_; ++row) {
      if (mask[row] != 0) column->codes[row] = -1;
    }
  }
  return column;
}

}  // namespace ballast::hdf5
