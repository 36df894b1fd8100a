#include <ballast/parallel/failure_notifier.hpp>

namespace ballast {

void FailureNotifier::run_monitored(const Communicator& communicator,
                                    const std::function<void(const FailureNotifier&)>& work) {
  // A duplicate communicator keeps the notifications apart from the messages of `work`.
  const FailureNotifier notifier(communicator.split(0));
  Backend& backend = notifier.communicator_.get_backend();
  std::exception_ptr failure;
  try {
    work(notifier);
  } catch (const std::exception&) {
    failure = std::current_exception();
    backend.notify_all();
  }
  backend.complete_notifications(communicator.all_reduce_sum(failure ? 1 : 0));
  communicator.run_and_sync_errors([&] {
    if (failure) std::rethrow_exception(failure);
  });
}

bool FailureNotifier::has_peer_failed() const {
  return communicator_.get_backend().has_notification();
}

}  // namespace ballast
