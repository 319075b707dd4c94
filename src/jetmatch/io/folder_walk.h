#pragma once

#include <filesystem>
#include <functional>
#include <vector>

namespace jetmatch {

// Paths from the folder that was walked, in no order.
struct FolderFiles {
  std::vector<std::filesystem::path> theirs;
  // Earlier results.
  std::vector<std::filesystem::path> ours;
};

// The files in and below `root` whose name is `wanted`. Hidden ones are passed over.
[[nodiscard]] FolderFiles walk_folder(
    const std::filesystem::path& root,
    const std::function<bool(const std::filesystem::path&)>& wanted);

// In full, with links followed as far as it exists.
[[nodiscard]] std::filesystem::path real_path(const std::filesystem::path& path);

}  // namespace jetmatch
