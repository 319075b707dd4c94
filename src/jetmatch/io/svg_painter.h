#pragma once

#include <memory>
#include <opencv2/core/mat.hpp>
#include <pugixml.hpp>
#include <string>

namespace jetmatch {

// Takes out text, pictures and the drawing program's own data, and gives every element an id of its
// own. Throws std::runtime_error.
void prepare_for_painting(pugi::xml_document& document);

// Paints a square window of a prepared document as a viewer would, with librsvg, but with solid
// lines and no filters or markers. Reads no other file. Throws std::runtime_error.
class SvgPainter {
 public:
  static constexpr int kSidePx = 1024;

  // `window` is in the units of the page. `stroke` is the paint of lines that the file gives none.
  SvgPainter(const pugi::xml_document& document, cv::Rect2d window, const std::string& stroke);

  // Paints one element, or all if `only` is empty, over `canvas`, whose first pixel lies at
  // `corner` of the window. Pixels are blue, green, red and alpha, premultiplied.
  void paint(cv::Mat4b& canvas, cv::Point corner, pugi::xml_node only = {}) const;

 private:
  std::unique_ptr<void, void (*)(void*)> handle_;
};

}  // namespace jetmatch
