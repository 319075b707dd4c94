#include "jetmatch/report/page.h"

#include <fmt/core.h>
#include <tbb/parallel_for.h>

#include <cerrno>
#include <cstring>
#include <fstream>
#include <sstream>
#include <vector>

#include "jetmatch/io/text.h"
#include "jetmatch/io/version.h"

namespace jetmatch {
namespace {

constexpr std::string_view kSharedStyle =
#include "page.css.inc"
    ;
constexpr std::string_view kSharedScript =
#include "page.js.inc"
    ;

constexpr std::string_view kLayerStart = R"(<script type="application/json" id="layer">)";
constexpr std::string_view kEnd = "</script>\n";

// Parts held in memory at once.
constexpr std::size_t kBatch = 32;

std::string as_html(std::string_view text) {
  std::string html;
  for (const char c : valid_utf8(text)) {
    html += c == '<' ? "&lt;" : (c == '>' ? "&gt;" : (c == '&' ? "&amp;" : std::string(1, c)));
  }
  return html;
}

// In JSON a "<" can only be within a string, where an escape stops it from ending the element.
void write_json(std::ostream& out, std::string_view id, std::string_view json) {
  out << R"(<script type="application/json" id=")" << id << "\">";
  for (std::size_t at = 0; (at = json.find('<')) != std::string_view::npos;) {
    out << json.substr(0, at) << "\\u003c";
    json.remove_prefix(at + 1);
  }
  out << json << kEnd;
}

// It gives up once `out` has failed.
void write_page(const WebPage& page, std::ostream& out) {
  out << fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="generator" content="jetmatch {}">
<link rel="icon" href="data:,">
<title>{}</title>
<style>
{}{}</style>
</head>
<body>
{})",
                     version(), as_html(page.title), kSharedStyle, page.style, page.body);
  write_json(out, "data", page.data);
  write_json(out, "layer", page.layer.empty() ? "null" : page.layer);
  for (std::size_t first = 0; first < page.part_count && out; first += kBatch) {
    std::vector<std::string> parts(std::min(kBatch, page.part_count - first));
    tbb::parallel_for(std::size_t{0}, parts.size(),
                      [&](std::size_t i) { parts[i] = page.part(first + i); });
    for (std::size_t i = 0; i < parts.size(); ++i) {
      write_json(out, fmt::format("part{}", first + i), parts[i]);
    }
  }
  out << "<script>\n" << kSharedScript << page.script << "</script>\n</body>\n</html>\n";
}

}  // namespace

void write_page(const WebPage& page, const std::filesystem::path& path) {
  std::ofstream out(path, std::ios::binary);
  write_page(page, out);
  out.close();
  if (out) return;
  throw std::runtime_error(fmt::format("cannot write {}: {}. Free some space, or write elsewhere.",
                                       path.filename().string(), std::strerror(errno)));
}

std::string to_html(const WebPage& page) {
  std::ostringstream out;
  write_page(page, out);
  return std::move(out).str();
}

std::optional<std::string> layer_in(std::string_view html) {
  const std::size_t start = html.find(kLayerStart);
  if (start == std::string_view::npos) return std::nullopt;
  html.remove_prefix(start + kLayerStart.size());
  return std::string(html.substr(0, html.find(kEnd)));
}

std::string with_layer(std::string_view html, std::string_view layer) {
  const std::size_t start = html.find(kLayerStart);
  std::ostringstream out;
  out << html.substr(0, start);
  write_json(out, "layer", layer.empty() ? "null" : layer);
  out << html.substr(html.find(kEnd, start) + kEnd.size());
  return std::move(out).str();
}

}  // namespace jetmatch
