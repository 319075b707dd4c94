#include "jetmatch/results/earlier_results.h"

#include <algorithm>
#include <array>

#include "jetmatch/io/edits_file.h"
#include "jetmatch/io/hasher.h"
#include "jetmatch/io/series_file.h"
#include "jetmatch/io/text.h"

namespace jetmatch {

namespace fs = std::filesystem;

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
  try {
    earlier_ = read_placement_file(folder_ / kPlacementFileName);
  } catch (const std::runtime_error&) {
    return;  // With no record, whatever is there counts as a person's.
  }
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

bool EarlierResults::make_way(OutputSet& outputs) const {
  for (const std::string& name : spare_) outputs.retire(name);
  bool as_before = outputs.repeats(kPlacementFileName);
  for (const char* name : {kSeriesFileName, kSectionsFileName}) {
    if (!was_edited(earlier_, folder_, name)) continue;
    outputs.disown(name);
    as_before = false;
  }
  if (!outputs.earlier().contains("regions.csv")) return false;
  if (as_before) {
    // It shows the counts too.
    if (fs::exists(folder_ / kReportFileName)) fs::remove(outputs.stage(kReportFileName));
    return false;
  }
  outputs.retire_results_of("regions");
  return true;
}

}  // namespace jetmatch
