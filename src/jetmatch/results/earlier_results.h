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

// What an output folder holds already, and how much of it a new run may replace.
class EarlierResults {
 public:
  explicit EarlierResults(std::filesystem::path folder);

  // Whether a picture may take this name: no file of a person's has it, or depends on it.
  [[nodiscard]] bool is_free(const std::string& name, std::string_view bytes) const;

  // Retires what the staged run makes stale: pictures that nothing needs, and the results of
  // `regions`. Edited files are set aside. Returns whether there were counts to retire.
  bool make_way(OutputSet& outputs) const;

 private:
  std::filesystem::path folder_;
  PlacementFile earlier_;
  // The earlier run's pictures, less those that a person's series file shows.
  std::set<std::string> spare_;
  std::set<std::string> ours_;
};

}  // namespace jetmatch
