#include "jetmatch/io/svg_figure.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <pugixml.hpp>
#include <sstream>

#include "jetmatch/io/text.h"

namespace jetmatch {
namespace {

constexpr double kMillimetresInPoint = 25.4 / 72;

// A hundredth of a millimetre is finer than print.
double printable(double mm) { return std::round(100 * mm) / 100; }

// XML has no way to write most control characters.
std::string xml_text(std::string_view text) {
  std::string clean = valid_utf8(text);
  std::ranges::replace_if(
      clean, [](unsigned char c) { return c < ' '; }, ' ');
  return clean;
}

void set(pugi::xml_node node, const char* attribute, std::string_view value) {
  node.append_attribute(attribute) = xml_text(value).c_str();
}

void set(pugi::xml_node node, const char* attribute, double mm) {
  node.append_attribute(attribute) = fmt::to_string(printable(mm)).c_str();
}

void set(pugi::xml_node node, const cv::Rect2d& box) {
  set(node, "x", box.x);
  set(node, "y", box.y);
  set(node, "width", box.width);
  set(node, "height", box.height);
}

void finish(pugi::xml_node shape, const Ink& ink, std::string_view name) {
  set(shape, "fill", ink.fill ? hex_of(*ink.fill) : "none");
  if (ink.fill_opacity < 1) set(shape, "fill-opacity", ink.fill_opacity);
  if (ink.stroke) {
    set(shape, "stroke", hex_of(*ink.stroke));
    set(shape, "stroke-width", ink.stroke_mm);
  }
  if (name.empty()) return;
  set(shape, "inkscape:label", name);
  shape.append_child("title").text() = xml_text(name).c_str();
}

}  // namespace

struct SvgFigure::Document {
  pugi::xml_document xml;
  pugi::xml_node group;
};

std::string hex_of(Rgb rgb) { return fmt::format("#{:02x}", fmt::join(rgb, "")); }

std::string data_url(std::string_view picture) {
  return fmt::format("data:image/{};base64,{}", picture.starts_with("\x89PNG") ? "png" : "jpeg",
                     base64(picture));
}

SvgFigure::SvgFigure(double width_mm, double height_mm, std::string_view title)
    : document_(std::make_unique<Document>()) {
  pugi::xml_node root = document_->group = document_->xml.append_child("svg");
  const double width = printable(width_mm);
  const double height = printable(height_mm);
  set(root, "xmlns", "http://www.w3.org/2000/svg");
  set(root, "xmlns:xlink", "http://www.w3.org/1999/xlink");
  set(root, "xmlns:inkscape", "http://www.inkscape.org/namespaces/inkscape");
  set(root, "width", fmt::format("{}mm", width));
  set(root, "height", fmt::format("{}mm", height));
  set(root, "viewBox", fmt::format("0 0 {} {}", width, height));
  set(root, "font-family", "Arial, Helvetica, sans-serif");
  set(root, "fill-rule", "evenodd");
  set(root, "stroke-linejoin", "round");
  root.append_child("title").text() = xml_text(title).c_str();
}

SvgFigure::~SvgFigure() = default;

void SvgFigure::begin_group(std::string_view name) {
  document_->group = document_->group.append_child("g");
  set(document_->group, "inkscape:label", name);
}

void SvgFigure::end_group() { document_->group = document_->group.parent(); }

void SvgFigure::polygons(std::span<const Polygon> shapes, const Affine2& to_mm, const Ink& ink,
                         std::string_view name) {
  std::string steps;
  for (const Polygon& polygon : shapes) {
    for (const Ring& ring : polygon) {
      char lead = 'M';
      for (const PixelPoint point : ring) {
        const auto [x, y] = to_mm(point);
        fmt::format_to(std::back_inserter(steps), "{}{},{}", lead, printable(x), printable(y));
        lead = ' ';
      }
      if (!ring.empty()) steps += 'Z';
    }
  }
  pugi::xml_node path = document_->group.append_child("path");
  path.append_attribute("d") = steps.c_str();
  finish(path, ink, name);
}

void SvgFigure::circle(PixelPoint centre, double radius, const Ink& ink, std::string_view name) {
  const pugi::xml_node node = document_->group.append_child("circle");
  set(node, "cx", centre.x);
  set(node, "cy", centre.y);
  set(node, "r", radius);
  finish(node, ink, name);
}

void SvgFigure::box(const cv::Rect2d& box, const Ink& ink, std::string_view name) {
  const pugi::xml_node node = document_->group.append_child("rect");
  set(node, box);
  finish(node, ink, name);
}

void SvgFigure::line(PixelPoint from, PixelPoint to, const Ink& ink) {
  const pugi::xml_node node = document_->group.append_child("line");
  set(node, "x1", from.x);
  set(node, "y1", from.y);
  set(node, "x2", to.x);
  set(node, "y2", to.y);
  finish(node, ink, {});
}

void SvgFigure::text(PixelPoint at, std::string_view text, const Lettering& lettering) {
  const pugi::xml_node node = document_->group.append_child("text");
  set(node, "x", at.x);
  set(node, "y", at.y);
  set(node, "font-size", lettering.size_pt * kMillimetresInPoint);
  if (lettering.rgb != kBlack) set(node, "fill", hex_of(lettering.rgb));
  if (lettering.bold) set(node, "font-weight", "bold");
  if (lettering.anchor != Lettering::Anchor::kStart)
    set(node, "text-anchor", lettering.anchor == Lettering::Anchor::kEnd ? "end" : "middle");
  if (lettering.turn_deg != 0) {
    set(node, "transform",
        fmt::format("rotate({} {} {})", lettering.turn_deg, printable(at.x), printable(at.y)));
  }
  node.text() = xml_text(text).c_str();
}

void SvgFigure::picture(const cv::Rect2d& box, std::string_view file) {
  pugi::xml_node node = document_->group.append_child("image");
  set(node, box);
  set(node, "preserveAspectRatio", "none");
  node.append_attribute("xlink:href") = data_url(file).c_str();
}

void SvgFigure::scale_bar(PixelPoint right_end, double longest_mm, double um_per_mm, Rgb rgb) {
  const double um = round_step(longest_mm * um_per_mm);
  const double mm = um / um_per_mm;
  begin_group("scale bar");
  line(right_end - PixelPoint{mm, 0}, right_end, {.stroke = rgb, .stroke_mm = 0.6});
  text(right_end - PixelPoint{mm / 2, 1.2},
       um >= 1000 ? fmt::format("{:g} mm", um / 1000) : fmt::format("{:g} µm", um),
       {.anchor = Lettering::Anchor::kMiddle, .rgb = rgb});
  end_group();
}

std::string SvgFigure::svg() const {
  std::ostringstream out;
  document_->xml.save(out, "", pugi::format_indent, pugi::encoding_utf8);
  return std::move(out).str();
}

double round_step(double most) {
  const double decade = std::pow(10, std::floor(std::log10(most)));
  return decade * (most >= 5 * decade ? 5 : (most >= 2 * decade ? 2 : 1));
}

}  // namespace jetmatch
