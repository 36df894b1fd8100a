#pragma once

#include <ballast/core/random.hpp>

#include <fmt/core.h>

#include <string>

namespace ballast::testing {

/// Builds a CSV table of planar clouds, with the columns id, label, group, split, x and y.
class CohortTable {
 public:
  using Points = std::vector<std::pair<double, double>>;

  explicit CohortTable(Seed seed) : random_(seed) {}

  /// Draws `point_count` standard normal points, translated by `shift` along x.
  Points draw_points(size_t point_count, double shift = 0) {
    Points points(point_count);
    for (auto& [x, y] : points) {
      x = shift + random_.normal();
      y = random_.normal();
    }
    return points;
  }

  /// Adds an item, with its points in a random order.
  void add_item(const std::string& label, Points points, const std::string& group = "",
                const std::string& split = "") {
    random_.shuffle(points);
    for (const auto& [x, y] : points)
      csv_ += fmt::format("i{},{},{},{},{:.4f},{:.4f}\n", item_count_, label, group, split, x, y);
    ++item_count_;
  }

  [[nodiscard]] const std::string& get_csv() const { return csv_; }

 private:
  Random random_;
  size_t item_count_ = 0;
  std::string csv_ = "id,label,group,split,x,y\n";
};

}  // namespace ballast::testing
