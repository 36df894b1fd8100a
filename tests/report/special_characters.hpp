#pragma once

#include <ballast/core/random.hpp>
#include <ballast/report/text_table.hpp>

#include "program/cli_fixture.hpp"

#include <fmt/core.h>

#include <cmath>

namespace ballast::testing {

/// Returns fifteen labels, most of which contain markup of some output format or are very long.
inline StringVector make_special_labels() {
  return {"<script>alert(1)</script>",
          "=1+1",
          "a_b%",
          "\\input{x} $&#^~",
          "[x]|*y*",
          "</svg><b>",
          "\"quoted\", 'too'",
          "IFNγ ± é 中",
          "WWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWW",
          "--",
          "k",
          "l",
          "m",
          "n",
          "o"};
}

/// Returns a `table` dataset with four rings per label. The items of the last label have two
/// points, and so an empty H1.
inline std::string make_special_label_rings_csv() {
  Random random{Seed(100)};
  std::string csv = "id,label,x,y\n";
  const StringVector labels = make_special_labels();
  for (size_t i = 0; i < 4 * labels.size(); ++i) {
    const size_t k = i % labels.size();
    for (int p = 0; p < (k + 1 == labels.size() ? 2 : 14); ++p) {
      const double radius = static_cast<double>(1 + k) + 0.3 * random.normal();
      csv += format_csv_line(StringVector{std::to_string(i), labels[k],
                                          format_csv_number(radius * std::cos(0.45 * p)),
                                          format_csv_number(radius * std::sin(0.45 * p))});
    }
  }
  // Removes the apostrophes that escape formulas, so that the reader gets the raw labels.
  for (size_t position = 0; (position = csv.find("'=1")) != std::string::npos;)
    csv.erase(position, 1);
  for (size_t position = 0; (position = csv.find("'--")) != std::string::npos;)
    csv.erase(position, 1);
  return csv;
}

inline size_t count_occurrences(const std::string& text, const std::string& substring) {
  size_t count = 0;
  for (size_t position = text.find(substring); position != std::string::npos;
       position = text.find(substring, position + 1))
    ++count;
  return count;
}

}  // namespace ballast::testing
