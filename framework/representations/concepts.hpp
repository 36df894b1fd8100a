#pragma once

#include <ballast/core/data_tree.hpp>

#include <concepts>
#include <span>

// The five operations of Gudhi_stat, as concepts. A statistical method requires the concepts that
// it uses, and works on any type that satisfies them.
namespace ballast {

/// A non-owning list of objects, so that a subset can be averaged without copying.
template <class T>
using Selection = std::span<const T* const>;

using Summaries = std::map<std::string, double>;

/// The average of one or more objects is an object of the same type.
template <class T>
concept Averageable = requires(Selection<T> operands) {
  { T::average(operands) } -> std::same_as<T>;
};

/// `p` is in [1, infinity]. A type that has only one distance ignores `p`.
template <class T>
concept HasDistance = requires(const T& a, const T& b, double p) {
  { a.distance(b, p) } -> std::convertible_to<double>;
};

/// If the type also has a distance, this scalar product induces the distance for p = 2.
template <class T>
concept HasScalarProduct = requires(const T& a, const T& b) {
  { a.scalar_product(b) } -> std::convertible_to<double>;
};

template <class T>
concept Vectorisable = requires(const T& a) {
  { a.to_vector() } -> std::convertible_to<DoubleVector>;
};

/// The type provides named real-valued summaries.
template <class T>
concept Summarisable = requires(const T& a) {
  { a.summaries() } -> std::convertible_to<Summaries>;
};

/// The operations that a representation supports in addition to a distance.
struct Capabilities {
  bool has_average = false;
  bool has_scalar_product = false;
  bool has_vector = false;

  template <class T>
  static constexpr Capabilities from_type() {
    return {Averageable<T>, HasScalarProduct<T>, Vectorisable<T>};
  }
};

template <Averageable T>
T compute_average(const std::vector<T>& operands) {
  std::vector<const T*> pointers;
  pointers.reserve(operands.size());
  for (const T& operand : operands) pointers.push_back(&operand);
  return T::average(pointers);
}

}  // namespace ballast
