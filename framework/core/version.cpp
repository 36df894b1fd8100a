#include <ballast/core/digest.hpp>
#include <ballast/core/version.hpp>

#include <dlfcn.h>
#include <link.h>

namespace ballast {

const char* get_version() { return BALLAST_VERSION; }

const std::string& get_build_id() {
  static const std::string id = [] {
    Dl_info symbol;
    link_map* object = nullptr;
    dladdr1(reinterpret_cast<void*>(&get_build_id), &symbol, reinterpret_cast<void**>(&object),
            RTLD_DL_LINKMAP);
    // The main program has an empty name.
    return compute_file_digest(*object->l_name != '\0' ? object->l_name : "/proc/self/exe");
  }();
  return id;
}

}  // namespace ballast
