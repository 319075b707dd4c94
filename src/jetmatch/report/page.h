#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace jetmatch {

// A report: one HTML file that needs no server or network.
struct WebPage {
  std::string title;
  // Markup of our own, never a user's text.
  std::string_view body;
  // These follow page.css and page.js, which all reports share.
  std::string_view style;
  std::string_view script;
  // JSON, which the script reads with `embedded("data")`. Users' text goes here.
  std::string data;
  // Bulky JSON that is parsed only when wanted: the script reads part(i) with `embedded("part" +
  // i)`. Parts are made in parallel and written as they come, so they are never all in memory.
  std::size_t part_count = 0;
  std::function<std::string(std::size_t)> part;
  // JSON that another command may replace in the finished page, read with `embedded("layer")`.
  // Empty stands for null.
  std::string layer;
};

// Writes straight to `path`, which should be a staged one. Throws if the disk is full.
void write_page(const WebPage& page, const std::filesystem::path& path);
[[nodiscard]] std::string to_html(const WebPage& page);

// Nothing if `html` is not a page with a layer.
[[nodiscard]] std::optional<std::string> layer_in(std::string_view html);
[[nodiscard]] std::string with_layer(std::string_view html, std::string_view layer);

}  // namespace jetmatch
