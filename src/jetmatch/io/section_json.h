#pragma once

#include <filesystem>
#include <functional>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

#include "jetmatch/study/brain.h"

namespace jetmatch {

// What placement.json and edits.json both hold. Reading throws what nlohmann::json does, or
// std::invalid_argument. `folder` is where the file lies.

void put_path(nlohmann::json& object, const std::filesystem::path& path,
              const std::filesystem::path& folder);
[[nodiscard]] std::filesystem::path get_path(const nlohmann::json& object,
                                             const std::filesystem::path& folder);

// By their flags' names.
[[nodiscard]] nlohmann::json json_of(const PlaceOptions& options);
[[nodiscard]] PlaceOptions options_in(const nlohmann::json& json, const nlohmann::json& plane);

[[nodiscard]] nlohmann::json json_of(const Section& section, const Placement& placement,
                                     const std::filesystem::path& folder);
[[nodiscard]] Section section_in(const nlohmann::json& json, const std::filesystem::path& folder,
                                 int series_count);
[[nodiscard]] Placement placement_in(const nlohmann::json& json, const cv::Rect& box);

// Of a section's correction, landmarks and painted tissue. Empty if nothing is said of it.
[[nodiscard]] std::string hash_of_statements(const Section& section);

// Bytes that are not UTF-8 are replaced.
[[nodiscard]] std::string dumped(const nlohmann::json& json, int indent = -1);

// Both throw std::invalid_argument for a value outside the range.
[[nodiscard]] double number_in(const nlohmann::json& json, double least, double most);
[[nodiscard]] int whole_in(const nlohmann::json& json, int least, int most);

// A list at the top of a file, whose objects are handed over and dropped as they are parsed.
struct LongList {
  std::string key;
  std::function<void(const nlohmann::json&)> take;
};

// Calls `read` with a file of ours. Throws std::runtime_error for a newer version, and for a file
// that is damaged or of another format, ending with `advice`.
void read_our_json(const std::filesystem::path& path, std::string_view format, int newest,
                   std::string_view advice, const std::function<void(const nlohmann::json&)>& read,
                   const LongList& list = {});

}  // namespace jetmatch
