#pragma once

namespace ballast {

/// The logicle scale of Gating-ML 2.0: linear near 0 and logarithmic far from it. It maps `top` to
/// 1, and 0 to (`width` + `negative_decades`) / (`decades` + `negative_decades`).
class Logicle {
 public:
  /// The parameters T, W, M and A of the standard.
  struct Parameters {
    double top = 0;
    double width = 0;
    double decades = 0;
    double negative_decades = 0;

    bool operator==(const Parameters&) const = default;
  };

  /// Throws an InputError unless W <= M / 2 and -W <= A <= M - 2 W. Requires T > 0, M > 0, W >= 0.
  explicit Logicle(const Parameters& parameters);

  [[nodiscard]] const Parameters& get_parameters() const { return parameters_; }
  [[nodiscard]] double apply(double value) const;
  [[nodiscard]] double invert(double scaled_value) const;

 private:
  // At the distance t >= 0 from `origin_`, the inverse is
  // amplitude_ * (expm1(growth_rate_ * t) - decay_weight_ * expm1(-decay_rate_ * t)).
  Parameters parameters_;
  double origin_ = 0;
  double growth_rate_ = 0;
  double decay_rate_ = 0;
  double decay_weight_ = 0;
  double amplitude_ = 1;
};

}  // namespace ballast
