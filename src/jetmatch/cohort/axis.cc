#include "jetmatch/cohort/axis.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace jetmatch {
namespace {

constexpr double kTickMm = 0.9;
// Arial's letters are about this wide at 7 points, capitals aside.
constexpr double kLetterMm = 1.4;

double step_of(const ChartAxis& axis) {
  const bool is_level = axis.start.y == axis.end.y;
  const double least_ticks = std::max(length(axis.end - axis.start) / (is_level ? 22 : 11), 2.0);
  return round_step((axis.high - axis.low) / least_ticks);
}

}  // namespace

PixelPoint ChartAxis::operator()(double value) const {
  return start + std::clamp((value - low) / (high - low), 0.0, 1.0) * (end - start);
}

void ChartAxis::round_out() {
  if (!(high > low)) high = low + 1;
  const double step = step_of(*this);
  low = step * std::floor(low / step);
  high = step * std::ceil(high / step);
}

void ChartAxis::draw(SvgFigure& figure, std::string_view label) const {
  const bool is_level = start.y == end.y;
  const double step = step_of(*this);
  figure.begin_group("axis");
  figure.line(start, end);
  double widest = 0;
  for (auto i = std::llround(std::ceil(low / step - 1e-6));
       static_cast<double>(i) <= high / step + 1e-6; ++i) {
    const double value = static_cast<double>(i) * step;
    const PixelPoint at = (*this)(value);
    const std::string number = fmt::format("{}{:g}", i < 0 ? "−" : "", std::abs(value));
    figure.line(at, at + (is_level ? PixelPoint{0, kTickMm} : PixelPoint{-kTickMm, 0}));
    figure.text(at + (is_level ? PixelPoint{0, 3.6} : PixelPoint{-1.4, 0.85}), number,
                is_level ? kCentred : kFlushRight);
    widest = std::max(widest, width_mm_of(number));
  }
  figure.text(0.5 * (start + end) + (is_level ? PixelPoint{0, 7.2} : PixelPoint{-widest - 2.8, 0}),
              label, {.anchor = Lettering::Anchor::kMiddle, .turn_deg = is_level ? 0.0 : -90.0});
  figure.end_group();
}

double width_mm_of(std::string_view text) {
  double letters = 0;
  for (const unsigned char byte : text) {
    // The first byte of a character of three or more is mostly that of a wide one.
    if ((byte & 0xc0) != 0x80) letters += byte > 0xe2 ? 1.8 : (std::isupper(byte) != 0 ? 1.3 : 1);
  }
  return kLetterMm * letters;
}

std::string quantity_label(const GroupsResult& result, std::size_t point_class) {
  const std::string& name = result.classes[point_class];
  if (result.quantity == Quantity::kDensity) return (name.empty() ? "cells" : name) + " per mm²";
  std::string words = name_of(result.quantity);
  std::ranges::replace(words, '_', ' ');
  return name.empty() ? words : name + ", " + words;
}

}  // namespace jetmatch
