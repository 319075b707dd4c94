#include "jetmatch/results/hand_edits.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <map>
#include <numeric>

#include "jetmatch/ingest/pyramids.h"
#include "jetmatch/ingest/slide_numbers.h"
#include "jetmatch/io/text.h"
#include "jetmatch/results/earlier_results.h"
#include "jetmatch/results/series_import.h"
#include "jetmatch/results/typed_statuses.h"

namespace jetmatch {
namespace {

namespace fs = std::filesystem;
namespace chrono = std::chrono;

constexpr std::string_view kOutOfDate =
    "The tables, pictures and report in this folder lack the latest edits in edits.json.\n"
    "Run `jetmatch review` on the folder, or `jetmatch place` again, to bring them up to date.\n"
    "Then run `jetmatch regions` again, if you had.\n";

std::int64_t milliseconds_of(chrono::system_clock::time_point time) {
  return chrono::duration_cast<chrono::milliseconds>(time.time_since_epoch()).count();
}

std::int64_t saved_at(const fs::path& path) {
  return milliseconds_of(chrono::time_point_cast<chrono::system_clock::duration>(
      chrono::file_clock::to_sys(fs::last_write_time(path))));
}

struct Row {
  Section section;
  Placement placement;
  SectionExport exported;
};

std::vector<Row> rows_of(const Edit& edit, const PlacementFile& file,
                         std::span<const std::size_t> parts) {
  std::vector<Row> rows;
  for (const Section& then : edit.sections) {
    const auto same =
        std::ranges::find(parts, then.box, [&](std::size_t i) { return file.sections[i].box; });
    Row row = same == parts.end()
                  ? Row{file.sections[parts[0]], {.note = "it is new: run jetmatch place again"}}
                  : Row{file.sections[*same], file.placements[*same], file.exports[*same]};
    Section& section = row.section;
    copy_statements(then, section);
    section.correction.part = section.part = then.part;
    section.parts = then.parts;
    section.box = then.box;
    section.claim = then.claim;
    section.marks = marks_for(then, section);
    section.given = then.given;
    section.edited_at = then.edited_at;
    if (!section.box.empty()) section.anatomy = anatomy_of(section);
    if (!edit.fits.empty()) row.placement = edit.fits[rows.size()];
    rows.push_back(std::move(row));
  }
  return rows;
}

// Returns whether the numbers of its series may change.
bool replace_parts(std::span<const std::size_t> parts, std::vector<Row> rows, PlacementFile& file) {
  bool renumbers = parts.size() != rows.size();
  std::vector<std::size_t> spare(parts.begin() + std::min(parts.size(), rows.size()), parts.end());
  for (std::size_t k = 0; k < rows.size(); ++k) {
    const std::size_t i = k < parts.size() ? parts[k] : file.sections.size();
    if (i == file.sections.size()) {
      file.sections.emplace_back();
      file.placements.emplace_back();
      file.exports.emplace_back();
    }
    renumbers |= file.sections[i].box != rows[k].section.box ||
                 file.sections[i].correction.nr != rows[k].section.correction.nr;
    file.sections[i] = std::move(rows[k].section);
    file.placements[i] = std::move(rows[k].placement);
    file.exports[i] = std::move(rows[k].exported);
  }
  std::ranges::sort(spare, std::greater());
  for (const std::size_t i : spare) {
    file.sections.erase(file.sections.begin() + i);
    file.placements.erase(file.placements.begin() + i);
    file.exports.erase(file.exports.begin() + i);
  }
  return renumbers;
}

template <class T>
void arrange(std::span<const std::size_t> order, std::vector<T>& items) {
  std::vector<T> arranged;
  for (const std::size_t i : order) arranged.push_back(std::move(items[i]));
  items = std::move(arranged);
}

// The sections that a person changed in an export, as they now are.
struct Change {
  cv::Rect box_before;
  Section section;
  Placement placement;
  std::int64_t time = 0;
};

// Statuses come after QuickNII's and VisuAlign's corrections, which would make a section `ok`.
std::vector<Change> changes_in(const fs::path& folder, const ExportOptions& options,
                               const PlacementFile& exported, std::vector<std::string>& notes,
                               Run& run) {
  const bool over_ours = options.series.empty() && was_edited(exported, folder, kSeriesFileName);
  const fs::path series_path = over_ours ? folder / kSeriesFileName : options.series;
  const auto follow = [&](const std::function<void()>& read) {
    if (options.strict) return read();
    if (const auto failure = failure_of(read)) run.warn(*failure);
  };
  const bool has_typed = was_edited(exported, folder, kSectionsFileName);
  if (series_path.empty() && !has_typed) return {};
  PlacementFile file = exported;
  std::map<std::size_t, std::int64_t> times;
  follow([&] {
    if (series_path.empty()) return;
    const SeriesFile series = read_series(series_path);
    check_target(series, series_path, file.atlas->atlas, run);
    if (!shows_exports(series, file)) {
      throw std::runtime_error(
          fmt::format("{} does not show the pictures of these results.", series_path.string()));
    }
    for (const std::size_t i : apply_series(series, file.atlas->atlas, file))
      times[i] = saved_at(series_path);
    notes.push_back(fmt::format("Took {} corrected by hand from {}.",
                                counted(times.size(), "section"), series_path.filename().string()));
  });
  const fs::path table = folder / kSectionsFileName;
  std::map<std::size_t, Status> statuses;
  if (has_typed) follow([&] { statuses = typed_statuses(table, exported); });
  for (const auto& [i, status] : statuses) {
    Placement& placement = file.placements[i];
    if (!placement.placed()) continue;
    placement.status = status;
    placement.note = status == Status::kOk ? "" : "as typed into sections.csv";
    Correction& said = file.sections[i].correction;
    said.accept = status == Status::kOk ? std::optional(true) : std::nullopt;
    if (status == Status::kExcluded) said.exclude = true;
    times[i] = std::max(times[i], saved_at(table));
  }
  if (!statuses.empty()) {
    notes.push_back(fmt::format("Took the status of {} from {}.",
                                counted(statuses.size(), "section"), kSectionsFileName));
  }
  std::vector<Change> changes;
  for (const auto& [i, time] : times)
    changes.push_back({exported.sections[i].box, file.sections[i], file.placements[i], time});
  return changes;
}

// Unless the section was worked on in the editor later still.
bool take_change(const Change& change, PlacementFile& file) {
  const std::vector<std::size_t> parts = parts_beside(file, change.section);
  for (const std::size_t i : parts) {
    Section& section = file.sections[i];
    const bool was_reviewed = section.by_hand && section.edited_at > change.section.edited_at;
    if (section.box != change.box_before || (was_reviewed && section.edited_at >= change.time))
      continue;
    const std::optional<int> nr = section.correction.nr;
    copy_statements(change.section, section);
    section.correction.nr = nr;
    section.by_hand = true;
    section.box = change.section.box;
    section.anatomy = anatomy_of(section);
    file.placements[i] = change.placement;
    return true;
  }
  return false;
}

}  // namespace

std::size_t take_edits(std::span<const Edit> edits, PlacementFile& file) {
  const auto has_own_picture = [&](const Section& then) {
    return std::ranges::any_of(file.sections, [&](const Section& section) {
      return section.source.name == then.source.name && show_same_picture(section, then);
    });
  };
  std::vector<std::pair<Section, const Edit*>> news;
  for (const Section& section : file.sections) {
    const Edit* edit = section.part == 1 ? edit_for(section, edits, has_own_picture) : nullptr;
    if (edit != nullptr && edit->time() > section.edited_at) news.emplace_back(section, edit);
  }
  bool renumbers = false;
  for (const auto& [first, edit] : news) {
    const std::vector<std::size_t> parts = parts_beside(file, first);
    const Edit suited = suited_to(*edit, file.options, file.atlas->atlas);
    renumbers |= replace_parts(parts, rows_of(suited, file, parts), file);
  }
  if (!renumbers) return news.size();
  renumber(file.sections, file.options.number_pattern);
  std::vector<std::size_t> order(file.sections.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, is_listed_before,
                           [&](std::size_t i) -> const Section& { return file.sections[i]; });
  arrange(order, file.sections);
  arrange(order, file.placements);
  arrange(order, file.exports);
  for (std::size_t i = 0; i < order.size(); ++i) file.sections[i].key = i;
  return news.size();
}

HandEdits take_hand_edits(const fs::path& folder, const EditsFile& edits,
                          const ExportOptions& options, PlacementFile& file, Run& run) {
  HandEdits taken;
  const std::vector<Change> changes = changes_in(folder, options, file, taken.notes, run);
  const std::size_t count = take_edits(edits.edits(), file);
  if (count > 0) {
    taken.notes.push_back(
        fmt::format("Took later edits of {} from {}.", counted(count, "picture"), kEditsFileName));
  }
  taken.any = count > 0 || !changes.empty();
  // By the picture's name: a section on it, and the time of its last change.
  std::map<std::string, std::pair<Section, std::int64_t>> changed;
  for (const Change& change : changes) {
    if (!take_change(change, file)) continue;
    auto& [section, time] = changed[change.section.source.name];
    section = change.section;
    time = std::max(time, change.time);
  }
  for (const auto& [name, last] : changed) {
    for (const std::size_t i : parts_beside(file, last.first))
      file.sections[i].edited_at = std::max(file.sections[i].edited_at + 1, last.second);
    taken.from_exports.push_back(edit_of(file, last.first));
  }
  return taken;
}

std::vector<Edit> edits_in(const fs::path& folder, const std::shared_ptr<const OpenedAtlas>& atlas,
                           Run& run) {
  if (folder.empty()) return {};
  settled_results(folder, run.warner());
  const FolderLock lock(folder);
  EditsFile edits(folder);
  if (exports_are_untouched(folder, read_results_record(folder)))
    return {edits.edits().begin(), edits.edits().end()};
  static_cast<void>(failure_of([&] {
    PlacementFile file = read_placement_file(folder / kPlacementFileName);
    if (file.atlas_name != atlas->atlas.name) return;
    file.atlas = atlas;
    Run quiet = run.without_warnings();
    const HandEdits taken = take_hand_edits(folder, edits, {.strict = false}, file, quiet);
    for (const Edit& edit : taken.from_exports) edits.put(edit);
  }));
  return {edits.edits().begin(), edits.edits().end()};
}

std::int64_t time_after(std::int64_t earlier) {
  return std::max(earlier + 1, milliseconds_of(chrono::system_clock::now()));
}

void mark_out_of_date(const fs::path& folder, bool is_so) {
  const fs::path path = folder / kOutOfDateFileName;
  const bool is_there = fs::exists(fs::symlink_status(path));
  if (is_so && !is_there) write_file(path, kOutOfDate);
  if (!is_so && fs::is_regular_file(path) && read_file(path) == kOutOfDate) fs::remove(path);
}

}  // namespace jetmatch
