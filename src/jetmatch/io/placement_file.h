#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "jetmatch/study/brain.h"

namespace jetmatch {

inline constexpr const char* kPlacementFileName = "placement.json";

// Pictures of a section, as paths below the results' folder. Any may be empty.
struct SectionExport {
  // Shows Section::frame().
  std::string picture;
  // Shows the whole file, for a section that shares it with others.
  std::string slide_picture;
  // Its number in quicknii.json, where no two may be the same.
  int nr = 0;
};

// All that placement.json holds. As it is read, the atlas is only named, and not opened.
struct PlacementFile : Brain {
  std::string atlas_name;
  std::filesystem::path atlas_folder;
  std::string atlas_hash;
  // One for each section.
  std::vector<SectionExport> exports;
  // A hash of each file that a person might edit, by its name.
  std::map<std::string, std::string> hashes;
};

// `folder` is where the file will lie. Paths are stored both in full and relative to it.
[[nodiscard]] std::string to_json(const PlacementFile& file, const std::filesystem::path& folder);
// The same a section at a time.
void write_json(const PlacementFile& file, const std::filesystem::path& folder,
                const std::function<void(std::string_view)>& write);

// Each source's path is the full one if that still exists, and else the relative one, so results
// and images can move together. Throws std::runtime_error for a damaged file or a newer version.
[[nodiscard]] PlacementFile read_placement_file(const std::filesystem::path& path);

// The words that our files use.
[[nodiscard]] std::string name_of(Status status);
[[nodiscard]] std::string name_of(Hemisphere hemisphere);
[[nodiscard]] std::string name_of(SideSource source);
[[nodiscard]] std::string name_of(CuttingPlane plane);

}  // namespace jetmatch
