#pragma once

#include <ballast/parallel/communicator.hpp>

namespace ballast {

/// Notifies ranks that work independently that one of them has failed, without blocking them.
class FailureNotifier {
 public:
  /// Runs `work` on every rank. If it throws on one rank, `has_peer_failed()` returns true on the
  /// others, which must poll it and return; then all ranks throw the same error.
  /// Collective.
  static void run_monitored(const Communicator& communicator,
                            const std::function<void(const FailureNotifier&)>& work);

  [[nodiscard]] bool has_peer_failed() const;

 private:
  explicit FailureNotifier(Communicator communicator) : communicator_(std::move(communicator)) {}

  Communicator communicator_;
};

}  // namespace ballast
