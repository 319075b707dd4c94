#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "jetmatch/base/run.h"
#include "jetmatch/io/edits_file.h"
#include "jetmatch/io/placement_file.h"
#include "jetmatch/study/edit.h"

namespace jetmatch {

// What people have done to a results folder since placement.json was written: in `review`, in
// QuickNII or VisuAlign, and to the statuses in sections.csv.

// Puts the sections of each edit in place of those of its picture, if it is later than they are.
// Returns the number of pictures that changed. Sections may move in the list.
std::size_t take_edits(std::span<const Edit> edits, PlacementFile& file);

struct ExportOptions {
  // A series file of the exported pictures. By default quicknii.json, if that was edited.
  std::filesystem::path series;
  // Whether an export that cannot be followed throws std::runtime_error, or only gives a warning.
  bool strict = true;
};

struct HandEdits {
  // Whether any section changed.
  bool any = false;
  // The pictures that were changed in an export, as they now are.
  std::vector<Edit> from_exports;
  // Sentences on what was taken.
  std::vector<std::string> notes;
};

// The same for all that `folder` holds. It must have been locked since `file` and `edits` were read
// from it, and the atlas of `file` must be open.
HandEdits take_hand_edits(const std::filesystem::path& folder, const EditsFile& edits,
                          const ExportOptions& options, PlacementFile& file, Run& run);

// The edits of `folder` for a new run in `atlas`, those in the exports included. An export that
// cannot be followed is passed over, since saving sets it aside.
[[nodiscard]] std::vector<Edit> edits_in(const std::filesystem::path& folder,
                                         const std::shared_ptr<const OpenedAtlas>& atlas, Run& run);

// For Section::edited_at.
[[nodiscard]] std::int64_t time_after(std::int64_t earlier);

// A file that says so, for as long as the folder's other files lack some edit.
inline constexpr const char* kOutOfDateFileName = "OUT-OF-DATE.txt";
void mark_out_of_date(const std::filesystem::path& folder, bool is_so);

}  // namespace jetmatch
