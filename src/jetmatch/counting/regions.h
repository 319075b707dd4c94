#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "jetmatch/counting/classes.h"
#include "jetmatch/counting/measure.h"
#include "jetmatch/counting/options.h"
#include "jetmatch/io/table.h"
#include "jetmatch/measure/totals.h"

#include "jetmatch/base/run.h"

namespace jetmatch {

struct RegionsResult {
  RegionsOptions options;
  Survey survey;
  std::vector<LocatedTable> tables;
  // Never empty: without points there is one, with no name.
  std::vector<PointClass> classes;
  // Of every region of the atlas.
  std::vector<ZoneTotal> totals;
  // Whether areas are the specimen's, which needs every image's pixel size, or the atlas's.
  bool specimen_areas = false;
  // Tables and images that could not be used.
  std::size_t failed_inputs = 0;
  CountSettings settings;
  // One for each of `options.measure`.
  std::vector<Measurement> measurements;
  std::vector<std::filesystem::path> mask_files;
  // What `options.regions` names, or nothing.
  RegionChoice choice;
  // By section.
  std::vector<SectionTally> tallies;
};

// Labels the regions of placed sections, counts the points in each and measures its brightness.
[[nodiscard]] RegionsResult regions(const RegionsOptions& options, Run& run);

// As in regions.csv, section_regions.csv and points.csv.
[[nodiscard]] Table regions_table(const RegionsResult& result);
[[nodiscard]] Table section_regions_table(const RegionsResult& result);
[[nodiscard]] Table points_table(const RegionsResult& result);
// As in injections.csv and injection_regions.csv.
[[nodiscard]] Table injections_table(const RegionsResult& result);
[[nodiscard]] Table injection_regions_table(const RegionsResult& result);

// The region id of each pixel in some rows of one of the survey's images; the bits are unsigned.
[[nodiscard]] cv::Mat1i label_image(const RegionsResult& result, std::size_t image,
                                    cv::Range rows = cv::Range::all());

[[nodiscard]] std::string summary_of(const RegionsResult& result);

// Writes the tables, their records, labels/, outlines/ and report.html: all or none. A result with
// a measure and no points keeps the counts that the folder has.
void save(const RegionsResult& result, const std::filesystem::path& folder, Run& run);

}  // namespace jetmatch
