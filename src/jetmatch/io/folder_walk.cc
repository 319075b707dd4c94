#include "jetmatch/io/folder_walk.h"

#include <fmt/core.h>

#include <set>
#include <stdexcept>

#include "jetmatch/io/output_set.h"

namespace jetmatch {
namespace {

namespace fs = std::filesystem;

struct FolderWalk {
  void enter(const fs::path& below) {
    const fs::path folder = root / below;
    if (!entered.insert(real_path(folder)).second) return;
    std::error_code error;
    const fs::directory_iterator entries(folder, error);
    if (error) {
      throw std::runtime_error(
          fmt::format("cannot list the folder {}: {}.", folder.string(), error.message()));
    }
    for (const auto& [name, file] : settled_results(folder)) {
      if (!file.is_input()) results.insert(below / name);
    }
    std::set<fs::path> folders;
    for (const fs::directory_entry& entry : entries) {
      const std::string name = entry.path().filename().string();
      if (name.starts_with('.') || name == "__MACOSX" || name == "@eaDir" || name == "lost+found") {
        continue;
      }
      if (entry.is_directory(error)) {
        folders.insert(below / name);
      } else if (wanted(name)) {
        (results.contains(below / name) ? found.ours : found.theirs).push_back(below / name);
      }
    }
    for (const fs::path& next : folders) enter(next);
  }

  fs::path root;
  std::function<bool(const fs::path&)> wanted;
  std::set<fs::path> entered;
  std::set<fs::path> results;
  FolderFiles found;
};

}  // namespace

FolderFiles walk_folder(const fs::path& root, const std::function<bool(const fs::path&)>& wanted) {
  FolderWalk walk{root, wanted};
  walk.enter({});
  return std::move(walk.found);
}

fs::path real_path(const fs::path& path) {
  std::error_code ignored;
  return fs::weakly_canonical(fs::absolute(path, ignored), ignored);
}

}  // namespace jetmatch
