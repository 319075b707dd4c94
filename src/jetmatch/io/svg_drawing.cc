#include "jetmatch/io/svg_drawing.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <opencv2/imgproc.hpp>
#include <stdexcept>

#include "jetmatch/io/svg_visibility.h"

namespace jetmatch {
namespace {

// Points of a written line are dropped while it stays within this many pixels.
constexpr double kWrittenTolerancePx = 0.02;

// The child of `ancestor` that is or holds `node`; empty if there is none.
pugi::xml_node branch_of(pugi::xml_node node, pugi::xml_node ancestor) {
  while (!node.empty() && node.parent() != ancestor) node = node.parent();
  return node;
}

// Each group directly inside the innermost one that holds every shape is a part.
Drawing in_parts(const std::vector<SvgShape>& shapes) {
  pugi::xml_node whole = shapes.front().node.parent();
  while (branch_of(shapes.back().node, whole).empty()) whole = whole.parent();
  std::map<pugi::xml_node, int> groups;
  Drawing drawing;
  for (const SvgShape& shape : shapes) {
    const pugi::xml_node branch = branch_of(shape.node, whole);
    const int next = static_cast<int>(groups.size()) + 1;
    const int part = branch == shape.node ? 0 : groups.emplace(branch, next).first->second;
    for (const Stroke& stroke : shape.outline) drawing.push_back({stroke.points, part});
  }
  return drawing;
}

}  // namespace

Drawing read_svg(const std::filesystem::path& path) {
  try {
    std::error_code missing;
    const std::uintmax_t bytes = std::filesystem::file_size(path, missing);
    if (missing) throw std::runtime_error(missing.message());
    if (bytes > kMaxSvgBytes) {
      throw std::runtime_error(
          fmt::format("it is over the limit of {} MB. Simplify it", kMaxSvgBytes / 1'000'000));
    }
    pugi::xml_document document;
    if (!document.load_file(path.c_str(), pugi::parse_default | pugi::parse_doctype) ||
        svg_tag(document.document_element()) != "svg") {
      throw std::runtime_error("it is not an SVG file. Trace it, or save it as plain SVG");
    }
    const std::vector<SvgShape> shapes = visible_svg_shapes(document);
    if (shapes.empty()) {
      throw std::runtime_error(
          "it has no paths or shapes that can be seen. Show its layers, or trace any picture in "
          "it");
    }
    return in_parts(shapes);
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(fmt::format("{}: {}.", path.string(), error.what()));
  }
}

std::string to_svg(const Drawing& drawing, int side_px, double line_width_px) {
  std::map<int, std::string> parts;
  for (const Stroke& stroke : drawing) {
    std::vector<cv::Point2f> points;
    for (const PixelPoint p : stroke.points) points.emplace_back(side_px * p.x, side_px * p.y);
    const bool closed = points.front() == points.back();
    std::vector<cv::Point2f> few;
    cv::approxPolyDP(points, few, kWrittenTolerancePx, closed);
    std::string& part = parts[stroke.part];
    part += closed ? "<polygon points=\"" : "<polyline points=\"";
    for (const cv::Point2f p : few) part += fmt::format("{:.2f},{:.2f} ", p.x, p.y);
    part += "\"/>\n";
  }
  std::string svg = fmt::format(
      "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{0}\" height=\"{0}\" viewBox=\"0 0 {0} "
      "{0}\" "
      "fill=\"none\" stroke=\"black\" stroke-width=\"{1}\" stroke-linejoin=\"round\">\n"
      "<rect width=\"{0}\" height=\"{0}\" fill=\"white\" stroke=\"none\"/>\n",
      side_px, line_width_px);
  for (const auto& [part, lines] : parts)
    svg += fmt::format("<g id=\"part{}\">\n{}</g>\n", part, lines);
  return svg + "</svg>\n";
}

}  // namespace jetmatch
