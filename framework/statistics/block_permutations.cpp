#include <ballast/statistics/block_permutations.hpp>

namespace ballast {

DesignUnits::DesignUnits(const StudyDesign& design) {
  std::map<size_t, size_t> unit_indices;
  std::map<size_t, size_t> block_indices;
  for (const StudyDesign::Row& row : design.rows) {
    const auto [entry, is_new] = unit_indices.try_emplace(row.unit, size());
    if (is_new) {
      const size_t block = block_indices.try_emplace(row.block, block_indices.size()).first->second;
      units_by_block.resize(block_indices.size());
      units_by_block[block].push_back(entry->second);
      block_by_unit.push_back(block);
      first_rows.push_back(unit_by_row.size());
      row_counts.push_back(0);
    }
    ++row_counts[entry->second];
    unit_by_row.push_back(entry->second);
  }
}

DoubleVector DesignUnits::average_rows(std::span<const double> row_values) const {
  DoubleVector means(size());
  for (size_t row = 0; row < row_values.size(); ++row) means[unit_by_row[row]] += row_values[row];
  for (size_t unit = 0; unit < size(); ++unit) means[unit] /= static_cast<double>(row_counts[unit]);
  return means;
}

BlockPermutations::BlockPermutations(const StudyDesign& design, size_t permutation_count, Seed seed)
    : units_(design), size_(permutation_count + 1), seed_(seed) {
  // A unit's key is the stratum and the nuisance values of each of its rows, or only the stratum.
  std::vector<DoubleVector> keys(units_.size());
  for (size_t row = 0; row < design.rows.size(); ++row) {
    DoubleVector& key = keys[units_.unit_by_row[row]];
    if (key.empty()) key.push_back(static_cast<double>(design.rows[row].stratum));
    key.append_range(design.rows[row].nuisance_values);
  }
  size_t arrangement_count = 1;
  for (size_t block = 0; block < units_.units_by_block.size(); ++block) {
    std::map<DoubleVector, size_t> index_by_key;
    std::vector<size_t> distinct_units;
    std::vector<LabelledItem> members;
    for (const size_t unit : units_.units_by_block[block]) {
      const auto [entry, is_new] = index_by_key.try_emplace(keys[unit], distinct_units.size());
      if (is_new) distinct_units.push_back(unit);
      members.push_back({unit, entry->second, unit});
    }
    if (distinct_units.size() == 1) continue;
    Relabellings arrangements(members, permutation_count, seed);
    is_exhaustive_ =
        arrangements.is_exhaustive() && arrangements.size() <= size_ / arrangement_count;
    if (!is_exhaustive_) return;
    arrangement_count *= arrangements.size();
    enumerated_blocks_.push_back({block, std::move(distinct_units), std::move(arrangements)});
  }
  size_ = arrangement_count;
}

std::vector<size_t> BlockPermutations::operator[](size_t index) const {
  std::vector<size_t> sources = make_iota(units_.size());
  if (is_exhaustive_) {
    // `index` is a mixed-radix number, with one digit per block.
    for (const auto& [block, distinct_units, arrangements] : enumerated_blocks_) {
      for (size_t i = 0; const size_t k : arrangements[index % arrangements.size()])
        sources[units_.units_by_block[block][i++]] = distinct_units[k];
      index /= arrangements.size();
    }
  } else if (index > 0) {
    Random random(seed_.with(index));
    for (const std::vector<size_t>& block : units_.units_by_block) {
      for (size_t i = block.size(); i > 1; --i)
        std::swap(sources[block[i - 1]], sources[block[random.uniform_index(i)]]);
    }
  }
  return sources;
}

}  // namespace ballast
