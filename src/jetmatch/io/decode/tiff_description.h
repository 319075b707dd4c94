#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "jetmatch/io/image_file.h"

namespace jetmatch::decode {

// One picture among a TIFF's pages.
struct TiffScene {
  std::string name;
  // For each channel (or set of interleaved ones), the page of each plane.
  std::vector<std::vector<int>> pages;
  // One for each channel above.
  std::vector<std::string> channels;
  // A pixel's width and height. If present, the resolution tags mean nothing.
  std::optional<PixelPoint> pixel_um;
  std::optional<double> plane_spacing_um;
  // Whether the planes are known not to be channels.
  bool planes_are_depths = false;
  int time_points = 1;
};

// Each of these reads what one kind of writer says of the pages, and gives nothing for other text.

[[nodiscard]] std::vector<TiffScene> parse_ome(std::string_view text, int page_count);

// Akoya's and PerkinElmer's QPTIFF, from the description of each page.
[[nodiscard]] std::vector<TiffScene> parse_qptiff(std::span<const std::string> texts);

class ImageJDescription {
 public:
  explicit ImageJDescription(std::string_view text)
      : text_(text.starts_with("ImageJ=") ? text : "") {}

  [[nodiscard]] bool empty() const { return text_.empty(); }
  [[nodiscard]] int count(const std::string& key) const;
  [[nodiscard]] double number(const std::string& key) const;
  // `resolution` holds the tags of that name, to which ImageJ gives a unit of its own.
  [[nodiscard]] std::vector<TiffScene> scenes(int page_count, PixelPoint resolution) const;

 private:
  [[nodiscard]] std::string_view field(const std::string& key) const;

  std::string_view text_;
};

}  // namespace jetmatch::decode
