#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "jetmatch/geometry/point.h"
#include "jetmatch/io/csv.h"

namespace jetmatch {

// Cells or other points, as our own table or another program's lists them.
struct PointTable {
  using Column = std::optional<std::size_t>;
  // These two programs have frames and units of their own.
  enum class Writer { kAny, kQuPath, kFiji };

  // Of the file, or what stands for it.
  std::filesystem::path path;
  UserTable rows;

  std::size_t x_column = 0;
  std::size_t y_column = 0;
  // Absent for pixels. Fiji writes X and Y in the image's calibrated unit, and does not say so.
  std::optional<double> unit_um;
  // Whether a pixel's centre, and not its corner, is at whole numbers.
  bool counts_centres = false;
  Writer writer = Writer::kAny;

  // Which image a row is on. With neither, the table's own name tells.
  Column image_column;
  Column number_column;
  // What else tells images apart: their folder or animal, and the scene within a file.
  Column folder_column;
  Column scene_column;
  // Where the column of images holds CellProfiler's numbers, the image of each.
  std::map<std::string, std::string, std::less<>> numbered_images;
  Column class_column;
  // The size of the image on which a row was measured.
  Column width_column;
  Column height_column;
  // By row: false for an annotation, a tile or a line of statistics.
  std::vector<bool> is_cell;

  // In the table's unit, from the image's corner. Absent for a row that gives none.
  [[nodiscard]] std::optional<PixelPoint> position(std::size_t row) const;
};

// Errors are std::runtime_error and name the file.
[[nodiscard]] PointTable read_point_table(const std::filesystem::path& path);
// `path` stands for the file.
[[nodiscard]] PointTable parse_point_table(std::string_view bytes,
                                           const std::filesystem::path& path);

}  // namespace jetmatch
