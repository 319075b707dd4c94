#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "jetmatch/geometry/mapping.h"
#include "jetmatch/image/frame.h"
#include "jetmatch/image/glass.h"

namespace jetmatch {

// Puts pixels aside, and returns the way to get them back from any thread.
using Shelf = std::function<std::function<cv::Mat1b()>(const cv::Mat1b&)>;

// How a specimen is kept.
struct Keeping {
  // Tissue to ignore, in the pixels of the full-resolution image.
  Contours damage;
  // With none, the closeup stays in memory.
  Shelf shelf;
  // Tissue that looks like glass, in the same pixels.
  Contours restored;
};

// A section at the detail that its warp needs.
struct Closeup {
  // Compressed density, as in Specimen::view.
  std::function<Image()> picture;
  // From the pixels of the full-resolution image.
  Affine2 to_picture;
  // Tissue and not glass, to a pixel of the picture that was given.
  Contours covered;
  // The least compressed density that can be told from glass; 0 if the picture shows no glass.
  float faintest = 0;
  // As in CloseView.
  double patchiness = 0;
  // The stain marks single cells, so that `covered` is only a guess at the outline.
  bool sparse = false;
};

// A section reduced to the few kilobytes that placing it needs. Positions are in the pixels of the
// full-resolution image.
class Specimen {
 public:
  // `picture` shows all of an image of `full_size`. Empty if it holds no tissue.
  [[nodiscard]] static std::optional<Specimen> of_section(const Image& picture, cv::Size full_size,
                                                          const Keeping& keeping = {});
  // For a crop or a fragment, whose outline says nothing.
  [[nodiscard]] static std::optional<Specimen> of_part(const Image& picture, cv::Size full_size,
                                                       const Keeping& keeping = {});

  // For searching only: it has no closeup.
  [[nodiscard]] static Specimen of_tissue(const Tissue& tissue);

  // The same tissue rearranged: `density` is as in Tissue, and `frame` maps its pixels and
  // the mask's to the image's. It has no closeup.
  [[nodiscard]] Specimen rearranged(const Image& density, const Mask& mask,
                                    const Affine2& frame) const;

  [[nodiscard]] bool is_part() const { return is_part_; }
  [[nodiscard]] cv::Size full_size() const { return full_size_; }
  // The likeliest outline's moments, then those of a wider one if that differs.
  [[nodiscard]] const std::vector<Spread>& spreads() const { return spreads_; }
  [[nodiscard]] const std::vector<std::vector<PixelPoint>>& outlines() const { return outlines_; }
  [[nodiscard]] const Closeup& closeup() const { return closeup_; }
  [[nodiscard]] const Contours& damage() const { return damage_; }
  // The tissue's area in pixels of the picture that was given.
  [[nodiscard]] int pixels() const { return pixels_; }
  // How far the compressed density inside the tissue departs from its surroundings, at the median.
  [[nodiscard]] double inner_contrast() const;

  // Compressed density: position p of the result shows position frame(p).
  [[nodiscard]] Image view(const Affine2& frame, cv::Size size) const;
  // The same for where there is sound tissue, from 0 to 1.
  [[nodiscard]] Image presence(const Affine2& frame, cv::Size size) const;
  // And for what a part shows: its tissue, and the glass beyond any edge that is no cut.
  [[nodiscard]] Image seen(const Affine2& frame, cv::Size size) const;

 private:
  Specimen(bool is_part, cv::Size full_size, Contours damage)
      : is_part_(is_part), full_size_(full_size), damage_(std::move(damage)) {}
  void keep(Image density, const Mask& mask, const Mask& widest, const Affine2& to_full);
  [[nodiscard]] Affine2 to_full(cv::Size picture) const;
  void keep_closeup(const Image& picture, const Tissue& tissue, const Keeping& keeping);
  [[nodiscard]] Tissue tissue_in(const Image& small, const Contours& restored) const;
  void keep_closeup(const CloseView& view, cv::Size whole, const Shelf& shelf);

  bool is_part_;
  cv::Size full_size_;
  Contours damage_;
  std::vector<Spread> spreads_;
  std::vector<std::vector<PixelPoint>> outlines_;
  Contours seen_;
  int pixels_ = 0;
  cv::Mat1b levels_;
  // What lies beyond the picture.
  float surround_ = 0;
  Affine2 to_levels_;
  Closeup closeup_;
};

}  // namespace jetmatch
