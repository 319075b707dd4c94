#include "jetmatch/io/svg_painter.h"

#include <fmt/format.h>
#include <librsvg/rsvg.h>

#include <set>
#include <sstream>
#include <stdexcept>
#include <utility>

#include "jetmatch/io/svg_shapes.h"

namespace jetmatch {
namespace {

constexpr int kDeepestElement = 200;
constexpr std::string_view kPlainLines =
    "* { stroke-dasharray: none !important; filter: none !important; marker-start: none !important;"
    " marker-mid: none !important; marker-end: none !important; }";

void tidy(pugi::xml_node element, int depth, std::set<std::string>& ids) {
  static const std::set<std::string_view> kLeftOut = {
      "text", "flowRoot", "image", "foreignObject", "metadata", "pgf", "include"};
  if (depth > kDeepestElement)
    throw std::runtime_error(fmt::format("its groups lie over {} deep", kDeepestElement));
  element.set_name(std::string(svg_tag(element)).c_str());
  for (pugi::xml_attribute next = element.first_attribute(); !next.empty();) {
    pugi::xml_attribute attribute = std::exchange(next, next.next_attribute());
    const std::string_view name = attribute.name();
    if (name.ends_with(":href") && element.attribute("href").empty()) {
      attribute.set_name("href");
    } else if (name == "xmlns" || name.find(':') != std::string_view::npos) {
      element.remove_attribute(attribute);
    }
  }
  std::string id = element.attribute("id").value();
  if (id.find('#') != std::string::npos) id.clear();
  for (std::size_t number = ids.size(); id.empty() || !ids.insert(id).second; ++number) {
    id = fmt::format("jetmatch-{}", number);
  }
  element.remove_attribute("id");
  element.append_attribute("id") = id.c_str();
  // librsvg cannot paint one shape inside a <switch>, so that becomes a group of its first choice.
  const bool is_switch = svg_tag(element) == "switch";
  if (is_switch) element.set_name("g");
  bool chosen = false;
  for (pugi::xml_node next = element.first_child(); !next.empty();) {
    const pugi::xml_node child = std::exchange(next, next.next_sibling());
    if (chosen || kLeftOut.contains(svg_tag(child))) {
      element.remove_child(child);
    } else if (child.type() == pugi::node_element) {
      tidy(child, depth + 1, ids);
      chosen = is_switch && svg_tag(child) != "title" && svg_tag(child) != "desc";
    }
  }
}

// pugixml leaves the entities that a file declares as they are, and then writes their & as &amp;.
// Illustrator keeps styles in them.
std::string with_entities(std::string text, std::string_view doctype) {
  std::set<std::string, std::less<>> names;
  std::istringstream words{std::string(doctype)};
  for (std::string word; words >> word;) {
    if (word.ends_with("<!ENTITY") && words >> word) names.insert(word);
  }
  if (names.empty()) return text;
  constexpr std::string_view kEscaped = "&amp;";
  std::string result;
  std::string_view rest = text;
  for (std::size_t at = rest.find(kEscaped); at != std::string_view::npos;
       at = rest.find(kEscaped)) {
    result += rest.substr(0, at);
    rest.remove_prefix(at + kEscaped.size());
    result += names.contains(rest.substr(0, rest.find_first_of(";&"))) ? "&" : kEscaped;
  }
  return result += rest;
}

// The document inside an <svg> that shows the window, so that percentages keep their meaning.
std::string windowed(const pugi::xml_document& document, cv::Rect2d window,
                     const std::string& stroke) {
  pugi::xml_document copy;
  const pugi::xml_node doctype =
      document.find_child([](pugi::xml_node node) { return node.type() == pugi::node_doctype; });
  if (!doctype.empty()) copy.append_copy(doctype);
  const auto set = [](pugi::xml_node node, const char* name, const auto& value) {
    node.remove_attribute(name);
    node.append_attribute(name) = fmt::format("{}", value).c_str();
  };
  const auto set_view = [&](pugi::xml_node svg, cv::Rect2d box) {
    set(svg, "viewBox", fmt::format("{} {} {} {}", box.x, box.y, box.width, box.height));
  };
  pugi::xml_node outer = copy.append_child("svg");
  set(outer, "xmlns", "http://www.w3.org/2000/svg");
  set(outer, "stroke", stroke);
  set_view(outer, window);
  pugi::xml_node inner = outer.append_copy(document.document_element());
  const cv::Rect2d page = svg_page(inner).value_or(window);
  set_view(inner, page);
  set(inner, "x", page.x);
  set(inner, "y", page.y);
  set(inner, "width", page.width);
  set(inner, "height", page.height);
  set(inner, "style",
      fmt::format("overflow:visible!important;{}", inner.attribute("style").value()));
  inner.remove_attribute("transform");
  std::ostringstream text;
  copy.save(text, "", pugi::format_raw);
  return with_entities(text.str(), doctype.value());
}

void throw_if(GError* error) {
  if (error == nullptr) return;
  std::string message = error->message;
  g_error_free(error);
  message.erase(message.find_last_not_of(" .\n") + 1);
  throw std::runtime_error(fmt::format("it cannot be drawn ({}). Save it as plain SVG", message));
}

}  // namespace

void prepare_for_painting(pugi::xml_document& document) {
  std::set<std::string> ids;
  tidy(document.document_element(), 0, ids);
}

SvgPainter::SvgPainter(const pugi::xml_document& document, cv::Rect2d window,
                       const std::string& stroke)
    : handle_(nullptr, g_object_unref) {
  const auto bytes = [](std::string_view text) {
    return reinterpret_cast<const guint8*>(text.data());
  };
  const std::string text = windowed(document, window, stroke);
  GError* error = nullptr;
  RsvgHandle* handle = rsvg_handle_new_from_data(bytes(text), text.size(), &error);
  handle_.reset(handle);
  throw_if(error);
  rsvg_handle_set_dpi(handle, kSvgPixelsPerInch);
  rsvg_handle_set_stylesheet(handle, bytes(kPlainLines), kPlainLines.size(), &error);
  throw_if(error);
}

void SvgPainter::paint(cv::Mat4b& canvas, cv::Point corner, pugi::xml_node only) const {
  const std::string id = fmt::format("#{}", only.attribute("id").value());
  cairo_surface_t* surface = cairo_image_surface_create_for_data(
      canvas.data, CAIRO_FORMAT_ARGB32, canvas.cols, canvas.rows, static_cast<int>(canvas.step));
  cairo_surface_set_device_offset(surface, -corner.x, -corner.y);
  cairo_t* context = cairo_create(surface);
  const RsvgRectangle viewport{0, 0, kSidePx, kSidePx};
  GError* error = nullptr;
  rsvg_handle_render_layer(static_cast<RsvgHandle*>(handle_.get()), context,
                           only.empty() ? nullptr : id.c_str(), &viewport, &error);
  cairo_destroy(context);
  cairo_surface_destroy(surface);
  throw_if(error);
}

}  // namespace jetmatch
