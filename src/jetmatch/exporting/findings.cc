#include "jetmatch/exporting/findings.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "jetmatch/counting/earlier_counts.h"
#include "jetmatch/counting/image_matcher.h"
#include "jetmatch/counting/label_files.h"
#include "jetmatch/counting/locate.h"
#include "jetmatch/counting/total_tables.h"
#include "jetmatch/io/image_file.h"

namespace jetmatch {
namespace {

namespace fs = std::filesystem;

// Rounding in points.csv moves a point by far less.
constexpr double kSamePointUm = 1;

// One of our own tables, by the names of its columns.
class ResultRows {
 public:
  ResultRows(const fs::path& path, const std::vector<std::string>& headings)
      : table(UserTable::read(path, headings)) {
    for (const std::string& heading : headings) {
      // A user's own column may be like one of ours, but never has its very name.
      const auto found = std::ranges::find(table.columns(), heading);
      if (found == table.columns().end()) {
        throw std::runtime_error(fmt::format("{} has no column {}. Write it anew with jetmatch.",
                                             path.string(), heading));
      }
      columns_[heading] = found - table.columns().begin();
    }
  }

  [[nodiscard]] std::string_view text(std::size_t row, std::string_view heading) const {
    return table.text(row, columns_.find(heading)->second);
  }
  [[nodiscard]] double number(std::size_t row, std::string_view heading) const {
    return table.number(row, columns_.find(heading)->second).value_or(0);
  }
  [[nodiscard]] MicronPoint point(std::size_t row, const std::string& prefix = "") const {
    return {number(row, prefix + "ap_um"), number(row, prefix + "dv_um"),
            number(row, prefix + "ml_um")};
  }

  UserTable table;

 private:
  std::map<std::string, std::size_t, std::less<>> columns_;
};

// What regions.csv tells of the sections on which points.csv has no cell of some class.
struct ClassCoverage {
  std::vector<std::string> classes;
  // By class: whether it was counted on every section that was labelled.
  std::vector<bool> complete;
  // Whether all classes were counted on the same sections.
  bool shared = false;
};

ClassCoverage coverage_in(const fs::path& path) {
  const ResultRows rows(path, {"class", "area_mm2", "sections_without_points"});
  ClassCoverage coverage;
  std::map<std::string, bool> lacking;
  for (std::size_t row = 0; row < rows.table.size(); ++row) {
    lacking[std::string(rows.text(row, "class"))] |=
        rows.number(row, "sections_without_points") > 0;
    coverage.shared |= !rows.text(row, "area_mm2").empty();
  }
  for (const auto& [name, lacks] : lacking) {
    coverage.classes.push_back(name);
    coverage.complete.push_back(!lacks);
  }
  return coverage;
}

class CellReader {
 public:
  CellReader(const fs::path& folder, const ResultsRecord& record, const Survey& survey)
      : path_(folder / kPointsFileName),
        survey_(survey),
        coverage_(coverage_in(folder / whole_totals_in(record))),
        rows_(path_, {"file", "x", "y", "ap_um", "dv_um", "ml_um", "class", "part", "note"}) {
    for (const std::string& name : coverage_.classes) {
      classes_.push_back({name.empty() ? "cells" : name});
      classes_.back().sections.resize(survey.placed.sections.size());
    }
  }

  // For each image, the rows that were on one of its placed sections, or say that it has no cells.
  [[nodiscard]] std::vector<std::vector<std::size_t>> rows_by_image() const {
    const ImageIndex index = index_of(survey_);
    std::map<std::string_view, std::vector<std::size_t>> meant;
    std::vector<std::vector<std::size_t>> rows(survey_.images.size());
    for (std::size_t row = 0; row < rows_.table.size(); ++row) {
      const bool located = !rows_.text(row, "ap_um").empty();
      if (!located && rows_.text(row, "note") != reason_for(Fate::kNoPosition)) continue;
      const auto [entry, is_new] = meant.try_emplace(rows_.text(row, "file"));
      if (is_new) entry->second = index.find({std::string(entry->first)}).images;
      if (entry->second.size() != 1) throw mismatch("on other images", "--images");
      rows[entry->second[0]].push_back(row);
    }
    return rows;
  }

  // `labels` is the image's label file, if `regions` wrote one. Images may be read side by side.
  void read(const SurveyedImage& image, std::span<const std::size_t> rows, const fs::path& labels) {
    // The cells may have been counted on a copy of another size, which that file then has too.
    const bool knows_size = fs::exists(labels);
    const cv::Size2d size = knows_size ? describe_image({labels}).size : image.size;
    const Affine2 to_image =
        Affine2::scaling(image.size.width / size.width, image.size.height / size.height);
    for (const std::size_t section : image.sections) {
      if (!survey_.placed.placements[section].placed()) continue;
      for (std::size_t c = 0; c < classes_.size(); ++c) {
        if (!labels.empty() && coverage_.complete[c]) classes_[c].sections[section].emplace();
      }
      const SectionMap map = survey_.map(image, section);
      int unmarked = 0;
      for (const std::size_t row : rows) {
        const bool located = !rows_.text(row, "ap_um").empty();
        if (located && rows_.number(row, "part") != survey_.placed.sections[section].part) continue;
        std::vector<CountedCell>* cells = count_on(section, rows_.text(row, "class"));
        if (!located || cells == nullptr) continue;
        const PixelPoint pixel = to_image({rows_.number(row, "x"), rows_.number(row, "y")});
        const CountedCell cell{pixel, map.atlas_point(pixel), map.zone_at(pixel)};
        if (!knows_size && length(cell.point - rows_.point(row)) > kSamePointUm)
          throw mismatch("on other images or before an edit", "--images");
        if (rows_.text(row, "note") == reason_for(Fate::kDamaged)) {
          unmarked += map.is_damaged(pixel) ? -1 : 1;
        } else if (cell.zone != kNoZone) {
          cells->push_back(cell);
        }
      }
      if (unmarked > 0) throw mismatch("with more damage marked", "--damage");
    }
  }

  [[nodiscard]] std::vector<CountedClass> finish() { return std::move(classes_); }

 private:
  [[nodiscard]] std::runtime_error mismatch(const char* how, const char* flag) const {
    return std::runtime_error(
        fmt::format("{} was counted {}. Give the same {} again, or run jetmatch regions anew.",
                    path_.string(), how, flag));
  }

  // Notes that a class was counted on a section, and returns its cells there.
  std::vector<CountedCell>* count_on(std::size_t section, std::string_view name) {
    std::vector<CountedCell>* own = nullptr;
    for (std::size_t c = 0; c < classes_.size(); ++c) {
      auto& cells = classes_[c].sections[section];
      const bool is_own = coverage_.classes[c] == name;
      if (!cells && (is_own || coverage_.shared)) cells.emplace();
      if (is_own) own = &*cells;
    }
    return own;
  }

  fs::path path_;
  const Survey& survey_;
  ClassCoverage coverage_;
  ResultRows rows_;
  std::vector<CountedClass> classes_;
};

std::vector<StoredTrack> tracks_in(const fs::path& path) {
  const ResultRows rows(path, {"track", "series", "entry_ap_um", "entry_dv_um", "entry_ml_um",
                               "tip_ap_um", "tip_dv_um", "tip_ml_um"});
  std::vector<StoredTrack> tracks;
  for (std::size_t row = 0; row < rows.table.size(); ++row) {
    tracks.push_back({std::string(rows.text(row, "track")),
                      cv::saturate_cast<int>(rows.number(row, "series") - 1),
                      rows.point(row, "entry_"), rows.point(row, "tip_")});
  }
  return tracks;
}

}  // namespace

Findings read_findings(const fs::path& folder, const Survey& survey, Run& run) {
  const ResultsRecord record = settled_results(folder, run.warner());
  // People give these names to tables of their own.
  const auto is_from = [&](const char* command, const fs::path& name) {
    const auto found = record.find(name);
    return found != record.end() && found->second.command == command;
  };
  Findings findings;
  if (is_from("tracks", kTracksFileName) && fs::exists(folder / kTracksFileName))
    findings.tracks = tracks_in(folder / kTracksFileName);
  if (!is_from("regions", kPointsFileName) || !fs::exists(folder / kPointsFileName))
    return findings;

  CellReader reader(folder, record, survey);
  const std::vector<std::vector<std::size_t>> rows = reader.rows_by_image();
  const std::vector<std::string> stems = label_stems(survey);
  run.for_each("Locating cells", rows.size(), [&](std::size_t i) {
    const fs::path labels = "labels/" + stems[i] + ".tif";
    reader.read(survey.images[i], rows[i],
                is_from("regions", labels) ? folder / labels : fs::path());
  });
  findings.classes = reader.finish();
  return findings;
}

}  // namespace jetmatch
