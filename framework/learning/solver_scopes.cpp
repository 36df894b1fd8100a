#include <ballast/learning/solver_scopes.hpp>

#include <dlfcn.h>

#include <cstdlib>
#include <utility>

namespace ballast {

// In glibc, rand() uses the state of random(), which initstate and setstate exchange.
SeededRandScope::SeededRandScope(unsigned seed)
    : previous_state_(initstate(seed, reinterpret_cast<char*>(state_.data()), sizeof(state_))) {
  std::srand(seed);
}

SeededRandScope::~SeededRandScope() { setstate(previous_state_); }

// The BLAS implementation is known only at run time, so its functions are looked up with dlsym.
SerialBlasScope::SerialBlasScope() {
  for (const auto& [getter_name, setter_name] :
       {std::pair("openblas_get_num_threads", "openblas_set_num_threads"),
        std::pair("MKL_Get_Max_Threads", "MKL_Set_Num_Threads"),
        std::pair("flexiblas_get_num_threads", "flexiblas_set_num_threads"),
        std::pair("bli_thread_get_num_threads", "bli_thread_set_num_threads")}) {
    void* const getter = dlsym(RTLD_DEFAULT, getter_name);
    void* const setter = dlsym(RTLD_DEFAULT, setter_name);
    if (getter == nullptr || setter == nullptr) continue;
    settings_.push_back(
        {reinterpret_cast<void (*)(std::int64_t)>(setter), reinterpret_cast<int (*)()>(getter)()});
  }
  for (const Setting& setting : settings_) setting.set_thread_count(1);
}

SerialBlasScope::~SerialBlasScope() {
  for (const Setting& setting : settings_) setting.set_thread_count(setting.previous_thread_count);
}

}  // namespace ballast
