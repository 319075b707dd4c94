#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "jetmatch/io/output_set.h"
#include "jetmatch/io/placement_file.h"

namespace jetmatch {

inline constexpr const char* kSeriesFileName = "quicknii.json";
inline constexpr const char* kSectionsFileName = "sections.csv";
inline constexpr const char* kReportFileName = "report.html";

// As in PlacementFile::hashes.
[[nodiscard]] std::string hash_of_export(std::string_view bytes);

// Whether `name` in `folder` exists and is not as `place` wrote it.
[[nodiscard]] bool was_edited(const PlacementFile& file, const std::filesystem::path& folder,
                              const std::string& name);

// The same for both of the files that people edit, without reading placement.json. False if the
// folder's record cannot tell.
[[nodiscard]] bool exports_are_untouched(const std::filesystem::path& folder,
                                         const ResultsRecord& record);

// The folder's report.html if it is as we wrote it, and its layer of tracks. Each may be empty.
[[nodiscard]] std::string earlier_report(const OutputSet& outputs);
[[nodiscard]] std::string earlier_tracks(const OutputSet& outputs);

// What to tell a person when the results of `command` are retired.
[[nodiscard]] std::string removal_of(const std::string& command);

// What an output folder holds already, and how much of it a new run may replace.
class EarlierResults {
 public:
  explicit EarlierResults(std::filesystem::path folder);

  // Whether a picture may take this name: no file of a person's has it, or depends on it.
  [[nodiscard]] bool is_free(const std::string& name, std::string_view bytes) const;

  // Retires what `staged` makes stale: pictures that nothing needs, and the results of `regions`
  // and `tracks`. Edited files are set aside. Returns the commands whose results go.
  std::vector<std::string> make_way(const PlacementFile& staged, OutputSet& outputs) const;

 private:
  std::filesystem::path folder_;
  PlacementFile earlier_;
  // The earlier run's pictures, less those that a person's series file shows.
  std::set<std::string> spare_;
  std::set<std::string> ours_;
  // The exports that a person has changed.
  std::vector<std::string> edited_;
};

}  // namespace jetmatch
