#include "jetmatch/results/earlier_results.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "jetmatch/io/count_settings.h"
#include "jetmatch/io/edits_file.h"
#include "jetmatch/io/hasher.h"
#include "jetmatch/io/series_file.h"
#include "jetmatch/io/text.h"
#include "jetmatch/report/page.h"

namespace jetmatch {

namespace fs = std::filesystem;

namespace {

// A hash of all that bears on where a pixel lies, and on whether it counts.
std::string without_marks(PlacementFile file, const fs::path& folder) {
  file.hashes.clear();
  for (Section& section : file.sections) {
    section.marks = {};
    section.edited_at = 0;
  }
  Hasher hasher;
  write_json(file, folder, [&](std::string_view piece) { hasher.add(piece); });
  return hasher.hex();
}

}  // namespace

std::string earlier_report(const OutputSet& outputs) {
  const fs::path path = outputs.folder() / kReportFileName;
  const auto recorded = outputs.earlier().find(kReportFileName);
  const bool is_ours = recorded != outputs.earlier().end() && fs::is_regular_file(path) &&
                       recorded->second.hash == hash_of_file(path);
  return is_ours ? read_file(path) : "";
}

std::string earlier_tracks(const OutputSet& outputs) {
  if (!outputs.earlier().contains(kTracksFileName)) return {};
  return layer_in(earlier_report(outputs)).value_or("");
}

std::string removal_of(const std::string& command) {
  return fmt::format(
      "the {} were of an earlier placement or earlier marks, and are removed until {} runs again.",
      command == "regions" ? "counts" : command, command);
}

std::string hash_of_export(std::string_view bytes) { return Hasher().add(bytes).hex(); }

bool was_edited(const PlacementFile& file, const fs::path& folder, const std::string& name) {
  if (!fs::is_regular_file(folder / name)) return false;
  const auto recorded = file.hashes.find(name);
  return recorded == file.hashes.end() ||
         recorded->second != hash_of_export(read_file(folder / name));
}

bool exports_are_untouched(const fs::path& folder, const ResultsRecord& record) {
  return std::ranges::all_of(std::array{kSeriesFileName, kSectionsFileName}, [&](const char* name) {
    return !fs::exists(folder / name) ||
           (record.contains(name) && record.at(name).hash == hash_of_file(folder / name));
  });
}

EarlierResults::EarlierResults(fs::path folder) : folder_(std::move(folder)) {
  const FolderLock lock(folder_);
  const bool has_record =
      !failure_of([&] { earlier_ = read_placement_file(folder_ / kPlacementFileName); });
  for (const char* name : {kSeriesFileName, kSectionsFileName}) {
    if (was_edited(earlier_, folder_, name)) edited_.emplace_back(name);
  }
  // With no record, whatever is there counts as a person's.
  if (!has_record) return;
  for (const SectionExport& pictures : earlier_.exports) {
    ours_.insert({pictures.picture, pictures.slide_picture});
  }
  ours_.erase("");
  spare_ = ours_;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_)) {
    const std::string name = entry.path().filename().string();
    const std::string suffix = lower_case(entry.path().extension().string());
    if ((suffix != ".json" && suffix != ".xml") || name == kPlacementFileName ||
        name == kEditsFileName)
      continue;
    if (!was_edited(earlier_, folder_, name)) continue;
    try {
      for (const SeriesSlice& slice : read_series(entry.path()).slices)
        spare_.erase(slice.filename);
    } catch (const std::runtime_error&) {
      // It is not a series file.
    }
  }
}

bool EarlierResults::is_free(const std::string& name, std::string_view bytes) const {
  const fs::path path = folder_ / name;
  if (!fs::exists(fs::symlink_status(path)) || spare_.contains(name)) return true;
  return ours_.contains(name) && fs::is_regular_file(path) && read_file(path) == bytes;
}

std::vector<std::string> EarlierResults::make_way(const PlacementFile& staged,
                                                  OutputSet& outputs) const {
  for (const std::string& name : spare_) outputs.retire(name);
  for (const std::string& name : edited_) outputs.disown(name);
  const ResultsRecord& record = outputs.earlier();
  const bool has_counts = record.contains(kRegionsFileName);
  const bool has_tracks = record.contains(kTracksFileName);
  if (!has_counts && !has_tracks) return {};
  const bool as_before =
      edited_.empty() && (outputs.repeats(kPlacementFileName) ||
                          without_marks(earlier_, folder_) == without_marks(staged, folder_));
  const auto keeps = [&](auto field) {
    return as_before && std::ranges::equal(earlier_.sections, staged.sections,
                                           [&](const Section& a, const Section& b) {
                                             return a.marks.*field == b.marks.*field;
                                           });
  };
  bool were_detected = record.contains(kCountSettingsFileName);
  static_cast<void>(failure_of([&] {
    if (were_detected)
      were_detected = !read_count_settings(folder_ / kCountSettingsFileName).detected.empty();
  }));
  const bool keeps_counts =
      were_detected ? keeps(&Marks::cells) && keeps(&Marks::tunings) : as_before;
  const bool keeps_tracks = keeps(&Marks::tracks);
  std::vector<std::string> retired;
  if (has_counts && !keeps_counts) retired.emplace_back("regions");
  if (has_tracks && !keeps_tracks) retired.emplace_back("tracks");
  for (const std::string& command : retired) outputs.retire_results_of(command);

  // The report goes on showing whatever stays.
  const std::filesystem::path report = outputs.stage(kReportFileName);
  if (retired.empty() && fs::exists(folder_ / kReportFileName)) {
    fs::remove(report);
  } else if (retired.size() == 1 && has_counts && has_tracks) {
    const std::string page = keeps_counts ? earlier_report(outputs) : read_file(report);
    if (layer_in(page))
      outputs.write(kReportFileName, with_layer(page, keeps_tracks ? earlier_tracks(outputs) : ""));
  }
  return retired;
}

}  // namespace jetmatch
