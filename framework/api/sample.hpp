#pragma once

#include <ballast/config/config_node.hpp>
#include <ballast/measure/dataset.hpp>

#include <concepts>

namespace ballast {

/// Items in memory. With several ranks, each holds only its own; the result of any function is that
/// of one rank with all the items, in rank order.
struct Sample {
  struct Entry {
    Measure measure;    ///< the data of an item that is a single measure
    std::string label;  ///< empty if unlabelled; such an item is neither trained on nor tested
    std::string group;  ///< the subject, whose items are split and permuted together
    Item item;          ///< the data of any other item; `measure` is then unused
    SplitAssignment split = SplitAssignment::none;  ///< for the evaluation `given_split`
    double weight = 1;      ///< in the training loss of trees, bba and smooth; 0 excludes the item
    std::string id;         ///< names the item in error messages; if empty, its index does
    Covariates covariates;  ///< models take them as input, and tests adjust for them
    std::string batch;      ///< the site, plate or run
  };

  /// How `load_dataset` read the items. It supplies the default of the `mass` option, and a fitted
  /// model stores it, so that `ballast predict` reads new files in the same way.
  struct Origin {
    ConfigNode config;  ///< the resolved `dataset` section
    Channels channels;  ///< the origin is ignored if `Sample::channels` differs from these
    DataTree input_schema;
    StringVector notes;  ///< the reader's messages about data that it skipped or imputed
    bool is_mass_cytometry = false;  ///< detected only if the format was inferred
  };

  Kind kind = Kind::cloud;  ///< of the items' single channel, unless `channels` is set
  std::vector<Entry> entries;
  /// The names, kinds and axis names of the items' channels. Optional for a single channel.
  Channels channels;
  std::optional<Origin> origin;
  /// If the entries are the output of a transformer: `compute_content_hashes` of its input, so that
  /// duplicates are those of the raw items. If empty, they are detected in the entries.
  Int64Vector content_hashes;

  /// Adds a cloud, a series or a diagram, according to `kind`.
  void add(Measure measure, std::string label = "", std::string group = "") {
    entries.push_back({std::move(measure), std::move(label), std::move(group)});
  }

  /// Adds a Graph, an Image or a DistanceMatrix, and sets `kind` accordingly.
  template <class T>
    requires std::same_as<T, Graph> || std::same_as<T, Image> || std::same_as<T, DistanceMatrix>
  void add(T value, std::string label = "", std::string group = "") {
    kind = std::same_as<T, Graph> ? Kind::graph
                                  : (std::same_as<T, Image> ? Kind::image : Kind::distances);
    add(make_item("", std::move(value)), std::move(label), std::move(group));
  }

  /// Adds an item with a value for each of `channels`.
  template <std::same_as<Item> T>
  void add(T item, std::string label = "", std::string group = "") {
    entries.push_back({{}, std::move(label), std::move(group), std::move(item)});
  }
};

}  // namespace ballast
