#include <ballast/core/string_utils.hpp>
#include <ballast/estimators/ensemble_members.hpp>

#include <fmt/core.h>

namespace ballast {

std::string describe_ensemble_members(const Model& model) {
  const auto& stack = dynamic_cast<const StackedModel&>(*model.predictor);
  StringVector weights;
  for (const MemberSummary& member : stack.get_members())
    weights.push_back(fmt::format("{} {:.0f}%", member.name, 100 * member.weight));
  const ChanceTest& test = model.evidence.sparse_member_test;
  const std::string sparse_text =
      stack.get_sparse_member().get_regions().empty()
          ? "The sparse member has no region, so there is no rule to show."
          : fmt::format("The rules are those of the sparse member, which alone scores {:.3f}{}.",
                        test.score,
                        test.is_significant()
                            ? ""
                            : "; that is no better than chance, so they may describe noise");
  return fmt::format("{} The members' weights are {}.", sparse_text, join(weights));
}

}  // namespace ballast
