#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "jetmatch/atlas/atlas.h"
#include "jetmatch/io/placement_file.h"
#include "jetmatch/report/page.h"

namespace jetmatch {

// A cell or other point, in the pixels of its section's file.
struct ReportPoint {
  float x = 0;
  float y = 0;
  // Index into PlaceReport::classes.
  std::uint16_t cell_class = 0;
  // Whether it got no region, as when it lies outside the tissue.
  bool stray = false;
};

// Points of one class in one region itself, not counting its descendants.
struct ReportCount {
  RegionIndex region = kOutside;
  std::uint16_t cell_class = 0;
  std::int64_t left = 0;
  std::int64_t right = 0;
  // Whether they are on sections marked "check", which are totalled apart.
  bool doubtful = false;
  int series = 0;
};

// A channel that was searched or measured.
struct ReportSignal {
  std::string name;
  // Of a section's frame, with the stain bright. It is called from any thread, and may throw.
  std::function<Image(std::size_t section, int longest_side)> picture;
};

// Its picture of a section in about `most_bytes`, as an address. Empty if it cannot be read.
[[nodiscard]] std::string signal_url(const ReportSignal& signal, std::size_t section,
                                     double most_bytes);

struct PlaceReport {
  std::string title;
  // The folder that each SectionExport's pictures are relative to. They may be any images, named
  // in full, or missing. A brain that holds its previews needs none.
  std::filesystem::path pictures;
  // False for another tool's series, which corrections of ours cannot change.
  bool correctable = true;

  // What `tracks` adds, from layer_of.
  std::string layer;

  // The rest is what `regions` adds.
  std::vector<ReportSignal> signals;
  std::vector<std::string> classes;
  std::vector<ReportCount> counts;
  // One list for each section, or none at all. A sample is drawn where they are many.
  std::vector<std::vector<ReportPoint>> points;
};

// The page without its data. Its script goes on with one that makes a Review.
struct PageText {
  std::string_view body;
  std::string_view style;
  std::string_view script;
};
[[nodiscard]] PageText place_page();

// Writes straight to `path`, which should be a staged one.
void write_place_report(const PlaceReport& report, const PlacementFile& file,
                        const std::filesystem::path& path);

}  // namespace jetmatch
