#include <ballast/core/error.hpp>
#include <ballast/parallel/collective_error.hpp>

#include <sysexits.h>

namespace ballast {
namespace {

template <class Exception>
struct Collective : Exception, CollectiveError {
  explicit Collective(const Exception& exception) : Exception(exception) {}
};

}  // namespace

ErrorInfo ErrorInfo::from_current_exception() {
  try {
    throw;
  } catch (const Interrupted& error) {
    return {Type::interrupted, error.what()};
  } catch (const MissingDataError& error) {
    return {Type::missing_data, error.what()};
  } catch (const InputError& error) {
    return {Type::input, error.what()};
  } catch (const std::bad_alloc&) {
    return {Type::out_of_memory,
            "out of memory; distribute the job over more hosts (see `ballast check`)"};
  } catch (const std::exception& error) {
    return {Type::other, error.what()};
  }
}

int ErrorInfo::get_exit_status() const {
  if (type == Type::interrupted) return EX_TEMPFAIL;
  return type == Type::input || type == Type::missing_data ? 2 : 1;
}

void throw_collective_error(const ErrorInfo& error) {
  switch (error.type) {
    case ErrorInfo::Type::input:
      throw Collective(InputError(error.message));
    case ErrorInfo::Type::missing_data:
      throw Collective(MissingDataError(error.message));
    case ErrorInfo::Type::interrupted:
      throw Collective(Interrupted());
    case ErrorInfo::Type::out_of_memory:
      throw Collective(std::bad_alloc());
    default:
      throw Collective(std::runtime_error(error.message));
  }
}

}  // namespace ballast
