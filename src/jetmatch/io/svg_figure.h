#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "jetmatch/measure/outlines.h"

namespace jetmatch {

using Rgb = std::array<std::uint8_t, 3>;
inline constexpr Rgb kBlack{0, 0, 0};
inline constexpr Rgb kWhite{255, 255, 255};

// "#rrggbb".
[[nodiscard]] std::string hex_of(Rgb rgb);

// A JPEG or PNG file's bytes as the address of a picture.
[[nodiscard]] std::string data_url(std::string_view picture);

struct Ink {
  std::optional<Rgb> fill;
  std::optional<Rgb> stroke;
  double stroke_mm = 0.2;
  double fill_opacity = 1;
};

struct Lettering {
  enum class Anchor : std::uint8_t { kStart, kMiddle, kEnd };
  double size_pt = 7;
  Anchor anchor = Anchor::kStart;
  Rgb rgb = kBlack;
  bool bold = false;
  // Clockwise, about the text's own point.
  double turn_deg = 0;
};

// A drawing for a paper, as SVG that Inkscape and Illustrator can edit: named groups, plain
// attributes and real text. Positions are millimetres from the top left. Any text is safe.
class SvgFigure {
 public:
  SvgFigure(double width_mm, double height_mm, std::string_view title);
  SvgFigure(const SvgFigure&) = delete;
  SvgFigure& operator=(const SvgFigure&) = delete;
  ~SvgFigure();

  // What is drawn until end_group() is one object in an editor. Groups nest.
  void begin_group(std::string_view name);
  void end_group();

  // A `name` is the shape's name in an editor and its tooltip in a browser.
  void polygons(std::span<const Polygon> shapes, const Affine2& to_mm, const Ink& ink,
                std::string_view name = {});
  void circle(PixelPoint centre, double radius, const Ink& ink, std::string_view name = {});
  void box(const cv::Rect2d& box, const Ink& ink, std::string_view name = {});
  void line(PixelPoint from, PixelPoint to, const Ink& ink = {.stroke = kBlack});
  // `at` is on the baseline.
  void text(PixelPoint at, std::string_view text, const Lettering& lettering = {});
  // `file` is the bytes of a PNG or JPEG, which are embedded.
  void picture(const cv::Rect2d& box, std::string_view file);
  // A bar of a round length, no longer than `longest_mm`, that ends at `right_end` under its label.
  void scale_bar(PixelPoint right_end, double longest_mm, double um_per_mm, Rgb rgb = kBlack);

  [[nodiscard]] std::string svg() const;

 private:
  struct Document;
  std::unique_ptr<Document> document_;
};

// The largest of 1, 2, 5, 10, 20 and so on, or of their tenths, that is no more than `most`.
[[nodiscard]] double round_step(double most);

}  // namespace jetmatch
