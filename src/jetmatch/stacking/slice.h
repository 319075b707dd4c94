#pragma once

#include <functional>
#include <optional>
#include <span>

#include <vector>

#include "jetmatch/geometry/mapping.h"
#include "jetmatch/image/image.h"

#include "jetmatch/base/run.h"

namespace jetmatch::serial {

// What the alignment keeps in memory of one section. Its coordinates are the section's own, in a
// unit that the whole series shares.
struct Slice {
  enum class Kind {
    kBlank,
    kOutlined,    // Tissue on an empty slide.
    kFillsFrame,  // A field of view with no background to be seen.
    kFaint,       // The same with no stain that stands out. Among outlined sections it is an empty
                  // slide.
  };
  Kind kind = Kind::kBlank;
  PixelPoint centre;
  // Of a disc with the tissue's spread about its centre.
  double diameter = 0;
  // The part of the section that its shade covers.
  cv::Rect2d box;
  // Corners of a convex polygon around the tissue, once it is mended.
  std::vector<PixelPoint> hull;
  // Size of the shade's pixels: no finer detail is known.
  double pixel = 1;
  // The rigid motions that put its loose pieces back. A pose applies after them.
  Mapping mending;
  // What a person has said.
  std::optional<bool> mirrored;
  std::optional<double> rotation_deg;

  // Changes the unit of length, before any mending.
  void scale(double factor);

  [[nodiscard]] bool blank() const { return kind == Kind::kBlank; }
  [[nodiscard]] bool is_mended() const { return mending.pieces.size() > 1; }
  // The box around the tissue once it is mapped.
  [[nodiscard]] cv::Rect2d bounds(const Affine2& map) const;
};

// A few of `points`, which must not be empty, that give their extent in every direction.
[[nodiscard]] std::vector<PixelPoint> hull_around(std::span<const PixelPoint> points);

// A section as it is matched: 0 on the empty slide and about kTissueShade on typical tissue,
// whatever the stain.
using Shade = cv::Mat1b;
constexpr float kTissueShade = 110;

struct ShadedSlice {
  Slice slice;
  Shade shade;
};

// `picture` is a small copy of a section whose true size is `size`.
[[nodiscard]] ShadedSlice describe_slice(const Image& picture, cv::Size2d size,
                                         bool may_be_outlined = true);

// Sections in order. The caller keeps the shades, so that they need not all be in memory.
struct Series {
  std::vector<Slice> slices;
  // Called from any thread.
  std::function<Shade(std::size_t section)> shade;

  [[nodiscard]] int size() const { return static_cast<int>(slices.size()); }
};

}  // namespace jetmatch::serial
