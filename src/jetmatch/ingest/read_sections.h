#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "jetmatch/base/run.h"
#include "jetmatch/image/judge.h"
#include "jetmatch/io/image_file.h"
#include "jetmatch/study/edit.h"

namespace jetmatch {

struct SectionOptions {
  // A name or a number from 1; empty to choose by name or content.
  std::string channel;
  std::string number_pattern;
  // Chooses between channels, and between ways to group the pieces on a slide. Without it,
  // their own looks decide.
  Judge judge;
  // Whether a file may hold several sections, and then "rows", "columns" or "snake".
  bool split_slides = true;
  std::string slide_order = "rows";
  // Whether all the inputs are one series whatever their names say, as for a stack.
  bool one_series = false;
  std::optional<double> pixel_size_um;
  std::filesystem::path corrections;
  std::filesystem::path landmarks;
  std::filesystem::path damage;
  std::span<const Edit> edits;
  // Of the pictures that are handed on.
  int longest_side = 1024;
};

// A section's pixels, in the file's own values.
struct SectionPixels {
  // Shows Section::box in square pixels, with any neighbours on the slide painted out.
  Image anatomy;
  // Shows Section::frame(): red, green and blue, or else the anatomy channel alone.
  Channels frame;
  // The same for the whole file, with the first part of a slide only.
  Channels slide;
};

struct SectionList {
  // By series, then number, then name. One that could not be read has its `failure`.
  std::vector<Section> sections;
  int series_count = 0;
  // Sentences for the summary: how the names were read, which channel was used, what was split.
  std::vector<std::string> notes;
};

// Lists `inputs` and calls `use` once for each section that can be read, excluded ones too, from
// several threads and in any order. Its `nr` is not set yet; `key` finds it in the result. No
// pixels are kept. If `use` throws, that becomes the section's failure.
[[nodiscard]] SectionList read_sections(
    const std::vector<ImageSource>& inputs, const SectionOptions& options, Run& run,
    const std::function<void(const Section&, const SectionPixels&)>& use);

}  // namespace jetmatch
