#include <ballast/core/string_utils.hpp>
#include <ballast/estimators/labels.hpp>

#include <algorithm>
#include <cctype>
#include <set>

namespace ballast {
namespace {

// Returns the maximal alphabetic substrings of `label`, in lower case.
StringVector split_label_tokens(const std::string& label) {
  StringVector tokens(1);
  for (const char character : to_lower(label)) {
    if (std::isalpha(static_cast<unsigned char>(character)) != 0) {
      tokens.back() += character;
    } else if (!tokens.back().empty()) {
      tokens.emplace_back();
    }
  }
  return tokens;
}

// Returns -1 if `label` denotes controls, +1 if it denotes cases, else 0.
int get_label_polarity(const std::string& label, const std::string& other_label) {
  static const std::set<std::string> negation_tokens{"no", "non", "not", "without"};
  static const std::set<std::string> control_tokens{
      "absent",       "baseline",  "benign",  "control",   "controls", "ctl",        "ctrl",
      "false",        "hc",        "hd",      "healthy",   "mock",     "neg",        "negative",
      "none",         "normal",    "placebo", "reference", "sham",     "unaffected", "unstim",
      "unstimulated", "untreated", "vehicle", "wildtype",  "wild",     "wt"};
  static const std::set<std::string> case_tokens{"case",    "cases",    "disease", "diseased",
                                                 "patient", "patients", "pos",     "positive",
                                                 "present", "true",     "yes"};
  const StringVector tokens = split_label_tokens(label);
  const auto has_any_token = [&](const std::set<std::string>& names) {
    return std::ranges::any_of(tokens,
                               [&](const std::string& token) { return names.contains(token); });
  };
  if (has_any_token(control_tokens)) return has_any_token(negation_tokens) ? 1 : -1;
  const std::string other = to_lower(other_label);
  const bool negates_other = to_lower(label) == "non" + other || to_lower(label) == "un" + other;
  if (negates_other) return control_tokens.contains(other) ? 1 : -1;
  if (has_any_token(negation_tokens) || label == "0") return -1;
  return has_any_token(case_tokens) ? 1 : 0;
}

}  // namespace

std::optional<size_t> find_positive_class(const StringVector& classes) {
  if (classes.size() != 2) return std::nullopt;
  if (parse_double(classes[0]) && parse_double(classes[1])) return 1;
  return get_label_polarity(classes[0], classes[1]) > get_label_polarity(classes[1], classes[0])
             ? 0
             : 1;
}

}  // namespace ballast
