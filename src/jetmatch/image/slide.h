#pragma once

#include <optional>
#include <span>
#include <vector>

#include "jetmatch/geometry/mapping.h"
#include "jetmatch/image/judge.h"

namespace jetmatch {

enum class SlideOrder {
  kRows,     // Left to right, then down.
  kColumns,  // Top to bottom, then right.
  kSnake,    // As rows, with every second row right to left.
};

// The sections in a picture that may show a whole slide.
struct Slide {
  // A box around each section, with a margin, in shares of the picture's width and height. Empty
  // if the picture is of one section that has it to itself, or of none.
  std::vector<cv::Rect2d> boxes;
  // For each pixel of a small copy, 1 + the index of the section that it is nearest to, or 0 if it
  // is nearest to something that is no section, such as a label.
  cv::Mat1i owner;
};

// Between shares of a picture and its pixels.
[[nodiscard]] cv::Rect in_pixels(const cv::Rect2d& share, cv::Size size);
[[nodiscard]] cv::Rect2d in_shares(const cv::Rect& box, const cv::Rect& of);

// Pieces of one section, such as two olfactory bulbs or a detached cortex, stay together, as
// `judge` or else judge_by_shape has it.
[[nodiscard]] Slide find_sections(const Image& picture, SlideOrder order, const Judge& judge);

// One section of a picture, in shares of its width and height.
struct Plot {
  cv::Rect2d box;
  // The area that a person gave it. With none, it has the pieces that lie wholly in its box.
  Contours claim;
};

// That section alone, without asking a judge again.
[[nodiscard]] Slide section_in(const Image& picture, const Plot& plot);

// The sections in reading order, once what `loop` encloses is one of its own. With `source`, only
// that section gives up tissue; otherwise all do, and one that is left with none goes. Throws
// std::invalid_argument if that changes nothing.
[[nodiscard]] std::vector<Plot> redivided(const Image& picture, std::span<const Plot> plots,
                                          const Contours& loop, std::optional<std::size_t> source,
                                          SlideOrder order);

// Paints all but section `index` out of `view`, which shows `area` (in shares) of the picture.
void isolate(Image& view, const cv::Rect2d& area, const Slide& slide, int index);

}  // namespace jetmatch
