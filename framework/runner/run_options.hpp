#pragma once

#include <ballast/core/numeric.hpp>

#include <cstdio>
#include <filesystem>
#include <optional>

namespace ballast {

/// One of several jobs that divide a run's tasks among them without communicating.
struct Shard {
  size_t index = 0;
  size_t count = 1;
};

/// The options of one invocation. None of them affects a result.
struct RunOptions {
  std::filesystem::path output_directory;
  std::filesystem::path data_directory;
  std::filesystem::path cache_directory;
  bool overwrite = false;
  std::optional<Shard> shard;
  size_t ranks_per_task = 0;   ///< 0: the minimum that the task count and memory allow
  size_t memory_per_rank = 0;  ///< in bytes; 0: detected from the host
  size_t checkpoint_interval_seconds = 60;
  std::FILE* log = nullptr;  ///< for progress messages; null on all ranks except one

  void log_line(const std::string& line) const {
    if (log != nullptr) std::fprintf(log, "%s\n", line.c_str());
  }
};

}  // namespace ballast
