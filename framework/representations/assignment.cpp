#include <ballast/representations/assignment_solver.hpp>

namespace ballast::matching {

std::optional<double> try_wasserstein_by_assignment(const Points& a, const Points& b, double p,
                                                    double internal_p, const WorkBudget& budget) {
  if (a.size() > b.size()) return try_wasserstein_by_assignment(b, a, p, internal_p, budget);
  const auto total_cost = AssignmentSolver(a, CandidateKdTree(b, {p, internal_p})).solve(budget);
  return total_cost ? std::optional(std::pow(*total_cost, 1 / p)) : std::nullopt;
}

}  // namespace ballast::matching
