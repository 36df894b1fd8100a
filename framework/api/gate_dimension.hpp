#pragma once

#include <ballast/datasets/fcs_axes.hpp>
#include <ballast/measure/logicle.hpp>
#include <ballast/pipeline/pipeline.hpp>

#include <optional>

// Relates the axes within a pipeline to the dimensions of Gating-ML.
namespace ballast {

/// A transformation that a gate declares: logicle, arcsinh or the identity.
struct GateScale {
  double cofactor = 0;  ///< of arcsinh; 0 for another scale
  std::optional<Logicle> logicle;

  [[nodiscard]] bool is_identity() const { return cofactor == 0 && !logicle; }
  [[nodiscard]] double apply(double value) const;
  /// Returns the XML element of a scale other than the identity.
  [[nodiscard]] std::string format_element() const;
};

/// An axis, as a parameter of the input files.
struct GateDimension {
  std::string axis;
  std::string omission;  ///< why no gate can bound this axis
  std::string parameter;
  bool is_compensated = false;
  GateScale scale;
  /// The declared scale as an affine function of the axis; `slope` is 0 if it is not affine.
  double offset = 0;
  double slope = 0;

  /// Returns why no gate other than a rectangle can bound this axis; empty if one can.
  [[nodiscard]] std::string describe_affine_omission() const;
};

/// The inputs of a pipeline, and the scales of its stages.
class GateInputs {
 public:
  GateInputs(const ConfigNode& stages, const DataTree& input_schema);

  /// Returns the dimension of `axis` in `channel`, an output of `pipeline` that was computed from
  /// the input channel `source`.
  [[nodiscard]] GateDimension make_dimension(const Pipeline& pipeline, const DataTree& state,
                                             const Channel& channel, size_t axis,
                                             const Channel& source) const;

 private:
  std::vector<FcsAxis> fcs_axes_;
  std::vector<GateScale> scales_;
};

}  // namespace ballast
