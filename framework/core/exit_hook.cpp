#include <ballast/core/exit_hook.hpp>

#include <cstdio>
#include <mutex>
#include <ranges>
#include <vector>

namespace ballast {
namespace {

struct HookRegistry {
  std::recursive_mutex mutex;  // an action may register hooks
  std::vector<const std::function<void()>*> actions;
};

// Never destroyed: the hooks may run during static destruction.
HookRegistry& get_hook_registry() {
  static auto* const registry = new HookRegistry;
  return *registry;
}

}  // namespace

ExitHook::ExitHook(std::function<void()> action) : action_(std::move(action)) {
  const std::scoped_lock lock(get_hook_registry().mutex);
  get_hook_registry().actions.push_back(&action_);
}

ExitHook::~ExitHook() {
  const std::scoped_lock lock(get_hook_registry().mutex);
  std::erase(get_hook_registry().actions, &action_);
}

void run_exit_hooks() {
  get_hook_registry().mutex.lock();  // held until the process exits
  const auto actions = get_hook_registry().actions;
  for (const auto* action : std::views::reverse(actions)) {
    try {
      (*action)();
    } catch (const std::exception& error) {
      std::fprintf(stderr, "warning: %s\n", error.what());
    }
  }
}

void block_if_exiting() { const std::scoped_lock lock(get_hook_registry().mutex); }

}  // namespace ballast
