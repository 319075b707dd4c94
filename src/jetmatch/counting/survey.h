#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "jetmatch/base/run.h"
#include "jetmatch/counting/options.h"
#include "jetmatch/io/placement_file.h"
#include "jetmatch/measure/section_map.h"

namespace jetmatch {

// One of the user's images. Points, labels and outlines are in its pixels.
struct SurveyedImage {
  ImageSource source;
  ScanRecord scan;
  std::vector<ChannelFile> channel_files;
  // Empty if the image could not be read when it was placed.
  cv::Size size;
  // A pixel's width.
  std::optional<double> pixel_size_um;
  // From its pixels to those of the file that was placed, which may be a smaller copy.
  Affine2 to_placed;
  // Indices into Survey::placed.sections.
  std::vector<std::size_t> sections;
};

// A placed series, whichever program placed it.
struct Survey {
  PlacementFile placed;
  // Whether `place` made it.
  bool ours = true;
  // What the paths in `placed.exports` are relative to.
  std::filesystem::path folder;
  std::vector<SurveyedImage> images;
  // Of that folder's edits.json, from before it was read.
  std::string edits_stamp;
  // Sentences for the summary.
  std::vector<std::string> notes;
  std::size_t failed_inputs = 0;
  // The files of --damage. What they mark is in the sections.
  std::vector<std::filesystem::path> damage_files;
  // Of each region of the atlas.
  std::vector<TissueClass> tissue_classes;

  // For results that are being saved.
  void warn_of_later_edits(Run& run) const;
  // Leaves an image's sections out, as an input that failed.
  void refuse(const SurveyedImage& image, const std::string& reason);
  [[nodiscard]] bool is_placed(const SurveyedImage& image) const;
  // From the pixels of `image` to those of one of its sections' placement.
  [[nodiscard]] Affine2 to_box(const SurveyedImage& image, std::size_t section) const;
  // For both of these the section must be placed. The size of a pixel of `image` in the atlas:
  [[nodiscard]] double pixel_um(const SurveyedImage& image, std::size_t section) const;
  [[nodiscard]] SectionMap map(const SurveyedImage& image, std::size_t section) const;
};

// Of a brain just as it is, with no look at any file.
[[nodiscard]] Survey survey_of(PlacementFile placed);

// Reads the placements, with any corrections made by hand, and finds their images. One that is not
// what was placed is refused.
[[nodiscard]] Survey open_survey(const RegionsOptions& options, Run& run);

}  // namespace jetmatch
