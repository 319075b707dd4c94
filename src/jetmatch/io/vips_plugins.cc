#include "jetmatch/io/vips_plugins.h"

#include <fmt/core.h>
#include <gmodule.h>
#include <vips/vips.h>

#include <cstdlib>
#include <filesystem>
#include <optional>
#include <string>

#include "jetmatch/base/platform.h"

namespace jetmatch {
namespace {

namespace fs = std::filesystem;

// libvips looks for plug-ins below this variable, and offers no other way to stop it.
constexpr const char* kHome = "VIPSHOME";

class NoVipsHome {
 public:
  NoVipsHome() {
    if (const char* home = std::getenv(kHome)) users_ = home;
    platform::set_environment(kHome, platform::barren_path());
  }
  NoVipsHome(const NoVipsHome&) = delete;
  NoVipsHome& operator=(const NoVipsHome&) = delete;
  ~NoVipsHome() { platform::set_environment(kHome, users_); }

 private:
  std::optional<std::string> users_;
};

fs::path plugin_folder() {
  const fs::path folder = platform::library_folder(vips_version_string());
  if (folder.empty()) return {};
  // Where auditwheel puts the libraries, beside the package.
  if (folder.filename() == "jetmatch.libs") return folder.parent_path() / "jetmatch" / "vips";
  return folder / fmt::format("vips-modules-{}.{}", vips_version(0), vips_version(1));
}

}  // namespace

void with_private_vips_plugins(const std::function<void()>& start) {
  {
    const NoVipsHome hidden;
    start();
  }
  std::error_code none;
  for (const fs::directory_entry& plugin : fs::directory_iterator(plugin_folder(), none)) {
    constexpr auto kFlags = static_cast<GModuleFlags>(G_MODULE_BIND_LAZY | G_MODULE_BIND_LOCAL);
    if (GModule* module = g_module_open(plugin.path().c_str(), kFlags)) {
      g_module_make_resident(module);
    }
  }
}

}  // namespace jetmatch
