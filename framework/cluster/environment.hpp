#pragma once

#include <ballast/core/data_tree.hpp>

namespace ballast::slurm {

/// Returns the NAME=VALUE entries for every SLURM command, and thus for the jobs that sbatch
/// queues: this process's environment without the variables that set options of those commands, and
/// without those of an enclosing job or launcher.
StringVector build_environment();

/// Returns the sbatch options that a login profile sets through variables such as SBATCH_ACCOUNT.
/// They apply only to options that a job script does not set.
StringVector read_default_options();

}  // namespace ballast::slurm
