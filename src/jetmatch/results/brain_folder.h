#pragma once

#include <filesystem>
#include "jetmatch/base/run.h"
#include "jetmatch/study/brain.h"

#include "jetmatch/io/output_set.h"
#include "jetmatch/io/placement_file.h"

namespace jetmatch {

// Throws what save() would throw about `folder`, so that it can be done before the work.
void check_output_folder(const PlaceOptions& options, const std::filesystem::path& folder);

// Writes sections.csv, placement.json, quicknii.json with its pictures, and report.html: all or
// none. They show the later of the brain's edits and the folder's, and edits.json keeps both. An
// earlier result that a person has edited is kept under another name, with a warning.
void save(const Brain& brain, const std::filesystem::path& folder, Run& run);

// Those files for a brain just as it is, ready to be moved into place.
class StagedBrain {
 public:
  StagedBrain(const Brain& brain, const std::filesystem::path& folder, Run& run);
  // Returns the later commands whose results that took away.
  std::vector<std::string> commit(const FolderLock& lock, Run& run);

 private:
  OutputSet outputs_;
  std::vector<std::string> retired_;
};

// With the edits in `folder` that are later than its own.
[[nodiscard]] Brain with_edits_in(const std::filesystem::path& folder, const Brain& brain,
                                  Run& run);

// The atlas that `placed` is in, or else `given`, which must be of the same name.
[[nodiscard]] std::shared_ptr<const OpenedAtlas> open_atlas_of(const PlacementFile& placed,
                                                               const std::string& given, Run& run);

// The folder that the first image lies in, which is what people call a brain by.
[[nodiscard]] std::string title_of(const Brain& brain);

// As placement.json would hold it, before any picture is exported.
[[nodiscard]] PlacementFile file_of(const Brain& brain);

// report.html alone.
void write_report(const Brain& brain, const std::filesystem::path& path);

}  // namespace jetmatch
