#pragma once

#include <string>
#include <string_view>

#include "jetmatch/cohort/groups.h"
#include "jetmatch/io/svg_figure.h"

namespace jetmatch {

inline constexpr Lettering kCentred{.anchor = Lettering::Anchor::kMiddle};
inline constexpr Lettering kFlushRight{.anchor = Lettering::Anchor::kEnd};
// The width of two columns in most journals.
inline constexpr double kPageWidthMm = 180;

// From values to millimetres, along a level or upright line.
struct ChartAxis {
  double low = 0;
  double high = 1;
  PixelPoint start;
  PixelPoint end;

  // Values beyond it stop at its ends.
  [[nodiscard]] PixelPoint operator()(double value) const;
  // Widens it to round numbers.
  void round_out();
  // With ticks and `label`, below a level line and to the left of an upright one.
  void draw(SvgFigure& figure, std::string_view label) const;
};

// About how wide `text` is in the usual lettering.
[[nodiscard]] double width_mm_of(std::string_view text);

// Such as "cFos per mm²".
[[nodiscard]] std::string quantity_label(const GroupsResult& result, std::size_t point_class);

}  // namespace jetmatch
