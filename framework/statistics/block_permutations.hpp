#pragma once

#include <ballast/statistics/study_design.hpp>

namespace ballast {

/// The units of a design, indexed in order of first appearance.
struct DesignUnits {
  std::vector<size_t> unit_by_row;
  std::vector<size_t> first_rows;  ///< per unit
  std::vector<size_t> row_counts;  ///< per unit
  std::vector<size_t> block_by_unit;
  std::vector<std::vector<size_t>> units_by_block;

  explicit DesignUnits(const StudyDesign& design);

  [[nodiscard]] size_t size() const { return first_rows.size(); }
  /// Returns the mean of `row_values` in each unit.
  [[nodiscard]] DoubleVector average_rows(std::span<const double> row_values) const;
};

/// The permutations of a design's units within their blocks, including the identity.
class BlockPermutations {
 public:
  /// Holds the identity and `permutation_count` random permutations or, if there are at most that
  /// many in total, every distinct one once. Units with equal labels and nuisance values are not
  /// distinguished.
  BlockPermutations(const StudyDesign& design, size_t permutation_count, Seed seed);

  [[nodiscard]] const DesignUnits& get_units() const { return units_; }
  [[nodiscard]] size_t size() const { return size_; }
  [[nodiscard]] bool is_exhaustive() const { return is_exhaustive_; }
  /// Returns, for each unit, the unit whose label and nuisance values it takes.
  [[nodiscard]] std::vector<size_t> operator[](size_t index) const;

 private:
  struct EnumeratedBlock {
    size_t block;
    std::vector<size_t> distinct_units;
    Relabellings arrangements;  // of `distinct_units`
  };

  DesignUnits units_;
  std::vector<EnumeratedBlock> enumerated_blocks_;
  size_t size_;
  bool is_exhaustive_ = true;
  Seed seed_;
};

}  // namespace ballast
