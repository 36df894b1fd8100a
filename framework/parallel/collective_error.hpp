#pragma once

#include <string>

namespace ballast {

/// The type and the message of an exception, in a form that can be sent to other ranks.
struct ErrorInfo {
  enum class Type { other, input, missing_data, interrupted, out_of_memory };

  Type type = Type::other;
  std::string message;

  /// Describes the std::exception that is being handled.
  static ErrorInfo from_current_exception();

  /// Returns 2 for invalid input, 75 for an interruption, and 1 otherwise.
  [[nodiscard]] int get_exit_status() const;
};

/// A second base class of the exceptions that all ranks of a communicator throw together, so that
/// none deadlocks. See `Communicator::is_collective`.
struct CollectiveError {
  virtual ~CollectiveError() = default;
};

/// Throws an InputError, MissingDataError, Interrupted, std::bad_alloc or std::runtime_error that
/// is also a CollectiveError. All ranks must call it.
[[noreturn]] void throw_collective_error(const ErrorInfo& error);

}  // namespace ballast
