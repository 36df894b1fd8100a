#pragma once

#include <ballast/representations/concepts.hpp>
#include <ballast/representations/norm.hpp>

#include <memory>

namespace ballast {

/// The Cartesian product of one representation per channel. It supports the operations of `T`.
template <class T>
struct PerChannel {
  StringVector channel_names;
  std::vector<T> representations;

  static PerChannel average(Selection<PerChannel> operands)
    requires Averageable<T>
  {
    PerChannel mean{operands.front()->channel_names};
    std::vector<const T*> channel_operands(operands.size());
    for (size_t c = 0; c < mean.channel_names.size(); ++c) {
      for (size_t i = 0; i < operands.size(); ++i)
        channel_operands[i] = &operands[i]->representations[c];
      mean.representations.push_back(T::average(channel_operands));
    }
    return mean;
  }

  /// The p-norm of the channels' distances.
  [[nodiscard]] double distance(const PerChannel& other, double p) const
    requires HasDistance<T>
  {
    NormAccumulator norm(p);
    for (size_t c = 0; c < representations.size(); ++c)
      norm.add(representations[c].distance(other.representations[c], p));
    return norm.get_value();
  }

  [[nodiscard]] double scalar_product(const PerChannel& other) const
    requires HasScalarProduct<T>
  {
    double sum = 0;
    for (size_t c = 0; c < representations.size(); ++c)
      sum += representations[c].scalar_product(other.representations[c]);
    return sum;
  }

  [[nodiscard]] DoubleVector to_vector() const
    requires Vectorisable<T>
  {
    DoubleVector result;
    for (const T& representation : representations) {
      const DoubleVector& values = representation.to_vector();
      result.append_range(values);
    }
    return result;
  }

  [[nodiscard]] Summaries summaries() const
    requires Summarisable<T>
  {
    Summaries result;
    for (size_t c = 0; c < representations.size(); ++c) {
      for (const auto& [name, value] : representations[c].summaries())
        result[channel_names[c] + "_" + name] = value;
    }
    return result;
  }
};

/// A type-erased representation, whose concrete type is selected by the config. It satisfies every
/// concept, so each method is compiled once. Callers must check Capabilities first, and combine
/// only values of the same concrete type.
class AnyRepresentation {
 public:
  AnyRepresentation() = default;

  template <HasDistance T>
  static AnyRepresentation from_value(T value) {
    AnyRepresentation representation;
    representation.impl_ = std::make_shared<const Implementation<T>>(std::move(value));
    return representation;
  }

  static AnyRepresentation average(Selection<AnyRepresentation> operands) {
    return operands.front()->impl_->average(operands);
  }
  [[nodiscard]] double distance(const AnyRepresentation& other, double p) const {
    return impl_->distance(other, p);
  }
  [[nodiscard]] double scalar_product(const AnyRepresentation& other) const {
    return impl_->scalar_product(other);
  }
  [[nodiscard]] DoubleVector to_vector() const { return impl_->to_vector(); }
  /// Returns an empty map if the concrete type is not Summarisable.
  [[nodiscard]] Summaries summaries() const { return impl_->summaries(); }

 private:
  struct Interface {
    virtual ~Interface() = default;
    [[nodiscard]] virtual AnyRepresentation average(
        Selection<AnyRepresentation> operands) const = 0;
    [[nodiscard]] virtual double distance(const AnyRepresentation& other, double p) const = 0;
    [[nodiscard]] virtual double scalar_product(const AnyRepresentation& other) const = 0;
    [[nodiscard]] virtual DoubleVector to_vector() const = 0;
    [[nodiscard]] virtual Summaries summaries() const = 0;
  };

  template <class T>
  struct Implementation final : Interface {
    explicit Implementation(T initial_value) : value(std::move(initial_value)) {}

    static const T& get_value(const AnyRepresentation& representation) {
      return dynamic_cast<const Implementation&>(*representation.impl_).value;
    }
    [[nodiscard]] AnyRepresentation average(
        [[maybe_unused]] Selection<AnyRepresentation> operands) const override {
      if constexpr (Averageable<T>) {
        std::vector<const T*> values;
        for (const AnyRepresentation* operand : operands) values.push_back(&get_value(*operand));
        return from_value(T::average(values));
      }
      throw std::logic_error("this representation does not support average()");
    }
    [[nodiscard]] double distance(const AnyRepresentation& other, double p) const override {
      return value.distance(get_value(other), p);
    }
    [[nodiscard]] double scalar_product(
        [[maybe_unused]] const AnyRepresentation& other) const override {
      if constexpr (HasScalarProduct<T>) return value.scalar_product(get_value(other));
      throw std::logic_error("this representation does not support scalar_product()");
    }
    [[nodiscard]] DoubleVector to_vector() const override {
      if constexpr (Vectorisable<T>) return value.to_vector();
      throw std::logic_error("this representation does not support to_vector()");
    }
    [[nodiscard]] Summaries summaries() const override {
      if constexpr (Summarisable<T>) return value.summaries();
      return {};
    }

    T value;
  };

  std::shared_ptr<const Interface> impl_;
};

}  // namespace ballast
