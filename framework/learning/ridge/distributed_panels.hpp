#pragma once

#include <ballast/learning/ridge/panel_matrix.hpp>
#include <ballast/parallel/communicator.hpp>

// Linear algebra in which each rank computes some panels of a PanelMatrix. The operations on a
// panel do not depend on its owner, so results do not depend on the rank count.
namespace ballast {

/// Returns the rank that computes `panel`. The order of the ranks reverses in every cycle, which
/// balances costs that increase or decrease with `panel`.
size_t get_panel_owner(const Communicator& communicator, size_t panel);

/// Returns the panels of `matrix` that this rank owns, in increasing order.
std::vector<size_t> list_local_panels(const Communicator& communicator, const PanelMatrix& matrix);

/// Copies each panel of `matrix` from its owner to all ranks. Collective.
void all_gather_panels(const Communicator& communicator, PanelMatrix& matrix);

/// The collective `factorise_cholesky`. A rank reads only its own panels of `matrix`, and receives
/// the whole factor.
void factorise_cholesky(const Communicator& communicator, PanelMatrix& matrix);

/// The collective `solve_cholesky`. The arguments must be equal on all ranks.
void solve_cholesky(const Communicator& communicator, const PanelMatrix& factor,
                    std::span<DoubleVector> vectors);

}  // namespace ballast
