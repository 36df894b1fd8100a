#pragma once

#include <ballast/core/data_tree.hpp>
#include <ballast/parallel/communicator.hpp>

namespace ballast {

/// The declaration of a command-line argument. It is positional unless `name` starts with "--".
struct Argument {
  enum class Arity { one, zero_or_one, many, zero, one_integer };

  std::string name;
  std::string help;
  Arity arity = Arity::one;
};

/// The parsed values of a command's arguments, by argument name.
class Arguments {
 public:
  explicit Arguments(std::map<std::string, StringVector> values) : values_(std::move(values)) {}

  [[nodiscard]] const StringVector& get_all(const std::string& name) const {
    return values_.at(name);
  }
  [[nodiscard]] bool has(const std::string& name) const {
    return values_.contains(name) && !get_all(name).empty();
  }
  [[nodiscard]] std::string get_string(const std::string& name,
                                       const std::string& default_value = "") const {
    return has(name) ? get_all(name).back() : default_value;
  }
  /// Returns the value of an `Arity::one_integer` argument, or 0 if it is not set.
  [[nodiscard]] size_t get_integer(const std::string& name) const {
    return std::stoul(get_string(name, "0"));
  }

 private:
  std::map<std::string, StringVector> values_;
};

struct Command {
  std::string name;
  std::string summary;
  std::vector<Argument> arguments;
  /// Collective. Single-rank work belongs inside `communicator.run_on_root`.
  void (*run)(const Arguments& arguments, const Communicator& communicator);
  /// If false, the command never initialises MPI, and under a launcher only rank 0 runs it.
  bool uses_mpi = false;
};

const std::vector<Command>& get_commands();

/// Declares --threads. Any command may accept it; `main` applies it before the command runs.
Argument make_threads_argument();

// Each factory is defined in the command's source file in this directory.
Command make_run_command();
Command make_check_command();
Command make_submit_command();
Command make_status_command();
Command make_merge_command();
Command make_train_command();
Command make_predict_command();
Command make_transform_command();
Command make_explain_command();
Command make_table_command();
Command make_report_command();
Command make_init_command();
Command make_fetch_command();
Command make_export_command();
Command make_cache_command();
Command make_completion_command();
Command make_help_command();

}  // namespace ballast
