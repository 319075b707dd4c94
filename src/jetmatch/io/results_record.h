#pragma once

#include <filesystem>
#include <map>
#include <string>

namespace jetmatch {

inline constexpr const char* kRecordFileName = ".jetmatch-results";
inline constexpr const char* kRegionsFileName = "regions.csv";
inline constexpr const char* kTracksFileName = "tracks.csv";

// Stands for the command, where a file is a person's that was given another name to make way.
inline constexpr const char* kSetAside = "aside";

struct RecordedFile {
  // The command that wrote it.
  std::string command;
  // Of its bytes as they were written. Version 1 of the record has none.
  std::string hash;

  // Simulated sections and stimuli are made to be inputs. A listing passes over other results.
  [[nodiscard]] bool is_input() const { return command == "atlas cut" || command == "stimuli"; }
};

// What we have written in a folder, by the path below it.
using ResultsRecord = std::map<std::filesystem::path, RecordedFile>;

// Empty if `folder` has none. Throws std::runtime_error for a newer version.
[[nodiscard]] ResultsRecord read_results_record(const std::filesystem::path& folder);
[[nodiscard]] std::string to_text(const ResultsRecord& record);

// Whether `name` is a path that stays below the folder that it is taken from.
[[nodiscard]] bool stays_below(const std::filesystem::path& name);

}  // namespace jetmatch
