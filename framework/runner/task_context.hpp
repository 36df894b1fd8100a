#pragma once

#include <ballast/estimators/item_source.hpp>
#include <ballast/learning/replay_log.hpp>
#include <ballast/runner/sweep_point.hpp>

namespace ballast {

class CachedItemSource;

/// A group of ranks that runs tasks together, and the items that it keeps between them.
class TaskContext : public Context {
 public:
  explicit TaskContext(Communicator group) : Context{std::move(group)} {}

  /// Returns a source that reads the filled caches of `sweep_point`, which must outlive its use.
  /// Items that an earlier sweep point loaded are kept if this one can use them, and freed
  /// otherwise.
  const ItemSource& get_item_source(const SweepPoint& sweep_point);

  [[nodiscard]] size_t count_resident_points() const;

  /// The directory in which the current task may store files in addition to its result.
  std::filesystem::path task_directory;
  /// The log of the current task. It may be saved whenever `on_progress` is called.
  ReplayLog replay_log;

 private:
  std::shared_ptr<CachedItemSource> item_source_;
};

}  // namespace ballast
