#include "jetmatch/io/svg_shapes.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <stdexcept>

#include "jetmatch/io/svg_path.h"

namespace jetmatch {
namespace {

constexpr int kDeepestGroup = 100;

bool is_one_of(pugi::xml_node node, std::initializer_list<std::string_view> tags) {
  return std::ranges::find(tags, svg_tag(node)) != tags.end();
}

// An attribute in user units. A percentage is of the page.
double length_of(pugi::xml_node node, const char* name, cv::Size2d page, double otherwise = 0) {
  static const std::map<std::string_view, double> kUnitsPerInch = {
      {"in", 1}, {"cm", 2.54}, {"mm", 25.4}, {"pt", 72}, {"pc", 6}};
  const pugi::xml_attribute attribute = node.attribute(name);
  const std::string_view text = attribute.value();
  if (text.empty() || text == "auto") return otherwise;
  if (text.ends_with('%')) {
    const std::string_view key = name;
    const bool across = key == "width" || key.find('x') != std::string_view::npos;
    const double diagonal = std::hypot(page.width, page.height) / std::sqrt(2.0);
    return attribute.as_double() / 100 *
           (key == "r" ? diagonal : (across ? page.width : page.height));
  }
  for (const auto& [unit, per_inch] : kUnitsPerInch) {
    if (text.ends_with(unit)) return attribute.as_double() / per_inch * kSvgPixelsPerInch;
  }
  return attribute.as_double();
}

std::optional<cv::Rect2d> view_box(pugi::xml_node svg) {
  const std::vector<double> box = parse_svg_numbers(svg.attribute("viewBox").value());
  if (box.size() != 4 || box[2] <= 0 || box[3] <= 0) return std::nullopt;
  return cv::Rect2d(box[0], box[1], box[2], box[3]);
}

// From an inner <svg> to its parent (SVG 1.1, section 7.8). `page` becomes the inner one's.
Affine2 enter_viewport(pugi::xml_node svg, cv::Size2d& page) {
  const PixelPoint corner{length_of(svg, "x", page), length_of(svg, "y", page)};
  const cv::Size2d port(length_of(svg, "width", page, page.width),
                        length_of(svg, "height", page, page.height));
  const cv::Rect2d box = view_box(svg).value_or(cv::Rect2d({}, port));
  page = box.size();
  if (box.empty()) return Affine2::translation(corner);
  const std::string_view fit = svg.attribute("preserveAspectRatio").value();
  const auto says = [&](std::string_view word) { return fit.find(word) != std::string_view::npos; };
  PixelPoint scale{port.width / box.width, port.height / box.height};
  if (!says("none")) {
    scale.x = scale.y = says("slice") ? std::max(scale.x, scale.y) : std::min(scale.x, scale.y);
  }
  const auto share = [&](const char* low, const char* high) {
    return says(low) ? 0 : (says(high) ? 1 : 0.5);
  };
  const PixelPoint slack{share("xMin", "xMax") * (port.width - scale.x * box.width),
                         share("YMin", "YMax") * (port.height - scale.y * box.height)};
  return Affine2::translation(corner + slack) * Affine2::scaling(scale.x, scale.y) *
         Affine2::translation({-box.x, -box.y});
}

// Every basic shape has an equivalent path (SVG 1.1, chapter 9).
std::string path_data(pugi::xml_node shape, cv::Size2d page) {
  const auto get = [&](const char* name, double otherwise = 0) {
    return length_of(shape, name, page, otherwise);
  };
  const std::string_view tag = svg_tag(shape);
  if (tag == "line") return fmt::format("M{} {} {} {}", get("x1"), get("y1"), get("x2"), get("y2"));
  if (tag == "polyline" || tag == "polygon") {
    const std::string points = shape.attribute("points").value();
    return points.empty() ? "" : "M" + points + (tag == "polygon" ? "Z" : "");
  }
  if (tag == "circle" || tag == "ellipse") {
    const double rx = get("rx", get("r"));
    return fmt::format("M{0} {1}a{2} {3} 0 0 1 {4} 0a{2} {3} 0 0 1 {5} 0Z", get("cx") - rx,
                       get("cy"), rx, get("ry", get("r")), 2 * rx, -2 * rx);
  }
  if (tag == "rect") {
    const double rx = std::min(get("rx", get("ry")), get("width") / 2);
    const double ry = std::min(get("ry", get("rx")), get("height") / 2);
    const double w = get("width") - 2 * rx;
    const double h = get("height") - 2 * ry;
    const auto corner = [&](double dx, double dy) {
      return fmt::format("a{} {} 0 0 1 {} {}", rx, ry, dx, dy);
    };
    return fmt::format("M{} {}h{}{}v{}{}h{}{}v{}{}Z", get("x") + rx, get("y"), w, corner(rx, ry), h,
                       corner(-rx, ry), -w, corner(-rx, -ry), -h, corner(rx, -ry));
  }
  return shape.attribute("d").value();
}

Drawing outline_of(pugi::xml_node shape, const Affine2& map, cv::Size2d page) {
  Drawing outline;
  for (std::vector<PixelPoint>& points : parse_svg_path(path_data(shape, page))) {
    for (PixelPoint& p : points) p = map(p);
    Stroke stroke{std::move(points)};
    if (!std::isfinite(contour_length(stroke)))
      throw std::runtime_error("a coordinate is out of range");
    if (contour_length(stroke) > 0) outline.push_back(std::move(stroke));
  }
  return outline;
}

// librsvg would paint a shape that a style moves away from the outline that we have for it.
Affine2 transform_of(pugi::xml_node node) {
  std::string style = fmt::format(";{}", node.attribute("style").value());
  std::erase_if(style, [](unsigned char letter) { return std::isspace(letter) != 0; });
  const std::size_t moved = style.find(";transform:");
  if (moved != std::string::npos && moved != style.find(";transform:none")) {
    throw std::runtime_error("a style moves a shape. Give it a transform attribute instead");
  }
  return parse_svg_transform(node.attribute("transform").value());
}

void collect(pugi::xml_node group, const Affine2& outer, cv::Size2d page, int depth,
             std::vector<SvgShape>& shapes) {
  if (depth > kDeepestGroup)
    throw std::runtime_error(fmt::format("its groups lie over {} deep", kDeepestGroup));
  for (const pugi::xml_node node : group.children()) {
    const auto map = [&] { return outer * transform_of(node); };
    if (is_one_of(node, {"g", "a"})) {
      collect(node, map(), page, depth + 1, shapes);
    } else if (svg_tag(node) == "svg") {
      cv::Size2d inner = page;
      const Affine2 inwards = map() * enter_viewport(node, inner);
      collect(node, inwards, inner, depth + 1, shapes);
    } else if (svg_tag(node) == "use") {
      shapes.push_back({node, {}});
    } else if (is_one_of(node,
                         {"path", "line", "polyline", "polygon", "rect", "circle", "ellipse"})) {
      Drawing outline = outline_of(node, map(), page);
      if (!outline.empty()) shapes.push_back({node, std::move(outline)});
    }
  }
}

}  // namespace

std::string_view svg_tag(pugi::xml_node node) {
  const std::string_view name = node.name();
  return name.substr(name.find(':') + 1);
}

std::optional<cv::Rect2d> svg_page(pugi::xml_node svg) {
  if (const auto box = view_box(svg)) return box;
  const cv::Rect2d page(0, 0, length_of(svg, "width", {}), length_of(svg, "height", {}));
  return page.empty() ? std::nullopt : std::optional(page);
}

std::vector<SvgShape> list_svg_shapes(pugi::xml_node svg) {
  // Sizes are rounded when they are saved.
  constexpr double kWholePage = 0.999;
  const std::optional<cv::Rect2d> stated = svg_page(svg);
  std::vector<SvgShape> shapes;
  collect(svg, {}, stated.value_or(cv::Rect2d()).size(), 0, shapes);
  if (!stated) return shapes;
  const cv::Rect2d page = *stated;
  for (SvgShape& shape : shapes) {
    shape.backdrop = svg_tag(shape.node) == "rect" &&
                     bounds(shape.outline).width >= kWholePage * page.width &&
                     bounds(shape.outline).height >= kWholePage * page.height;
  }
  std::erase_if(shapes, [&](const SvgShape& shape) {
    if (shape.outline.empty()) return false;
    const cv::Rect2d box = bounds(shape.outline);
    return box.x > page.br().x || box.y > page.br().y || box.br().x < page.x || box.br().y < page.y;
  });
  return shapes;
}

}  // namespace jetmatch
