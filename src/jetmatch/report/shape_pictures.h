#pragma once

#include <span>
#include <string>
#include <vector>

#include "jetmatch/registration/graph.h"

// Pictures are RGB.
namespace jetmatch {

using Figure = cv::Mat3b;

// Black at `low`, white at `high`; a NaN is dark blue.
[[nodiscard]] Figure grey_picture(const Image& image, double low, double high);
// From its own least to its own greatest value.
[[nodiscard]] Figure grey_picture(const Image& image);

struct Tile {
  Figure picture;
  std::string caption;
};

// Rows of tiles, each scaled to `tile_side` pixels. An empty picture leaves its place empty.
[[nodiscard]] Figure contact_sheet(const std::vector<std::vector<Tile>>& rows, int tile_side);

// `image` enlarged to `side`, with the lattice drawn through `nodes` (pixel indices).
[[nodiscard]] Figure lattice_picture(const Image& image, const Lattice& lattice,
                                     std::span<const PixelPoint> nodes, int side);

// A square matrix with its names and a colour bar. The more alike, the brighter; the colours span
// the values off the diagonal.
[[nodiscard]] Figure heat_map(const cv::Mat1f& scores, std::span<const std::string> names,
                              const std::string& title, bool larger_is_more_alike);

}  // namespace jetmatch
