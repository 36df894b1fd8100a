#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string>
#include <utility>

namespace ballast {

/// An error in the user's config, arguments or data. The message gives the source location, the
/// cause and a suggested fix. Any other exception indicates a system failure or a bug in Ballast.
class InputError : public std::runtime_error {
 public:
  explicit InputError(const std::string& message);

  template <class First, class... Rest>
  InputError(fmt::format_string<First, Rest...> format, First&& first, Rest&&... rest)
      : InputError(fmt::format(format, std::forward<First>(first), std::forward<Rest>(rest)...)) {}
};

/// Input data is missing rather than invalid. The remaining points of a sweep still run.
class MissingDataError : public InputError {
 public:
  using InputError::InputError;
};

/// Thrown at a safe point after a stop request; see `Context::stop_token`.
class Interrupted : public std::runtime_error {
 public:
  Interrupted() : runtime_error("interrupted by a stop request") {}
};

/// Calls `function`. An InputError is rethrown with the result of `format_context()` prefixed to
/// its message.
template <class ContextFormatter, class Function>
decltype(auto) run_with_error_context(const ContextFormatter& format_context,
                                      const Function& function) {
  try {
    return function();
  } catch (const MissingDataError& error) {
    throw MissingDataError("{}: {}", format_context(), error.what());
  } catch (const InputError& error) {
    throw InputError("{}: {}", format_context(), error.what());
  }
}

}  // namespace ballast
