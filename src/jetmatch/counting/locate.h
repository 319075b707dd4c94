#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "jetmatch/counting/survey.h"
#include "jetmatch/ingest/image_index.h"
#include "jetmatch/io/point_table.h"

namespace jetmatch {

// How far a row got on its way to a region.
enum class Fate : std::uint8_t {
  kNotCell,
  kUnknownImage,
  kNoPosition,
  kMisfit,
  kNotPlaced,
  kOffImage,
  kOffTissue,
  kDamaged,
  kUnlabelled,
  kCounted,
};

// The reason that points.csv gives; empty for kCounted.
[[nodiscard]] std::string_view reason_for(Fate fate);

struct LocatedPoint {
  Fate fate = Fate::kUnknownImage;
  // Each of these has a meaning only from the fate named.
  std::uint32_t image = 0;  // kNoPosition
  std::optional<PixelPoint> pixel;
  std::uint32_t section = 0;  // kNotPlaced
  MicronPoint point;          // kOffTissue
  Zone zone = kNoZone;        // kCounted
  std::uint32_t point_class = 0;
  // How far the point may be from its true place, if that is known, and from another region.
  std::optional<float> error_um;  // kOffTissue
  float border_um = 0;            // kCounted
};

struct LocatedTable {
  PointTable table;
  // One for each row.
  std::vector<LocatedPoint> points;
  // By section: whether the table has a point on it, or says that its image has none.
  std::vector<bool> covers;
  // For a table that is named after its image.
  std::optional<std::size_t> only_image;
  // Images whose points cannot have been measured on them.
  std::size_t misfits = 0;
  // For the summary, if positions are not read as they first seemed.
  std::string note;
  // Whether we found its points ourselves, and then the classes that were looked for.
  bool found_here = false;
  std::vector<std::string> sought;
};

// Points that we found ourselves, so that their images and their unit are beyond doubt.
struct FoundPoints {
  // What stands for the file.
  std::filesystem::path name;
  // With the columns file, x, y and class.
  std::string csv;
  // These are indices into Survey::images: of each row, and of all that were looked at.
  std::vector<std::uint32_t> images;
  std::vector<std::size_t> examined;
  // These count as zero, if no point has them.
  std::vector<std::string> classes;
};

[[nodiscard]] LocatedTable locate(const FoundPoints& found, const Survey& survey, Run& run);

// Takes each row to its image, section, atlas point and region, and warns of names that match no
// image. Throws std::runtime_error if the unit cannot be settled, or if every point is lost.
[[nodiscard]] LocatedTable locate(PointTable table, const Survey& survey, const ImageIndex& index,
                                  Run& run);

}  // namespace jetmatch
