#pragma once

#include <ballast/analysis/results.hpp>
#include <ballast/pipeline/pipeline.hpp>
#include <ballast/regions/region_description.hpp>

#include <map>
#include <memory>

// Writes regions as gates of Gating-ML 2.0, the exchange format of cytometry programs.
namespace ballast {

struct Model;

/// Converts the regions of a pipeline's output to gates on the parameters of its input files. Its
/// `filter` stages become the ancestors of those gates.
class GateFormatter {
 public:
  /// `stages` is the resolved config of `pipeline`, and `input_schema` that of the dataset.
  GateFormatter(const ConfigNode& stages, const Pipeline& pipeline, const DataTree& pipeline_state,
                const Channels& input_channels, const DataTree& input_schema);
  static GateFormatter from_model(const Model& model);

  /// Returns the gate `region_RANK`. The bounds of `region` are in the units of the input data.
  [[nodiscard]] Gate format_gate(const RegionDescription& region, size_t rank) const;

 private:
  struct GatedChannel;

  std::map<std::string, std::shared_ptr<const GatedChannel>> channels_;
};

/// Returns a document of `gates`. Throws an InputError if there are some, and all are omitted.
std::string format_gating_ml(std::span<const Gate> gates);

}  // namespace ballast
