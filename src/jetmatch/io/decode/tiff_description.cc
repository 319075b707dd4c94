#include "jetmatch/io/decode/tiff_description.h"

#include <algorithm>
#include <map>
#include <pugixml.hpp>

#include "jetmatch/io/text.h"

namespace jetmatch::decode {
namespace {

// No real count of planes comes near this, and products of three stay within 64 bits.
constexpr long kLargestCount = 1'000'000;

long count_of(double value) {
  return value >= 1 ? static_cast<long>(std::min<double>(value, kLargestCount)) : 1;
}

double microns_in(std::string_view unit) {
  static const std::map<std::string_view, double> kUnits{
      {"nm", 1e-3},   {"um", 1},       {"µm", 1},   {"μm", 1},   {"\xb5m", 1}, {"micron", 1},
      {"microns", 1}, {"\\u00B5m", 1}, {"mm", 1e3}, {"cm", 1e4}, {"m", 1e6},   {"inch", 25400}};
  const auto found = kUnits.find(unit);
  return found == kUnits.end() ? 0 : found->second;
}

// Some writers put a namespace before every name.
std::vector<pugi::xml_node> children(pugi::xml_node parent, std::string_view name) {
  std::vector<pugi::xml_node> found;
  for (const pugi::xml_node child : parent) {
    const std::string_view full = child.name();
    if (full.substr(full.find(':') + 1) == name) found.push_back(child);
  }
  return found;
}

double length_um(pugi::xml_node pixels, const std::string& name) {
  return pixels.attribute(name.c_str()).as_double() *
         microns_in(pixels.attribute((name + "Unit").c_str()).as_string("um"));
}

// How an OME image numbers its planes.
struct Axes {
  explicit Axes(pugi::xml_node pixels) {
    const auto channels = children(pixels, "Channel");
    const long samples =
        channels.empty() ? 1 : count_of(channels[0].attribute("SamplesPerPixel").as_double());
    sizes = {{'C', std::max(1L, count_of(pixels.attribute("SizeC").as_double()) / samples)},
             {'Z', count_of(pixels.attribute("SizeZ").as_double())},
             {'T', count_of(pixels.attribute("SizeT").as_double())}};
    for (const char axis : std::string(pixels.attribute("DimensionOrder").value()) + "CZT") {
      if (!sizes.contains(axis) || strides.contains(axis)) continue;
      strides[axis] = planes;
      planes *= sizes[axis];
    }
  }

  [[nodiscard]] long along(char axis, long plane) const {
    return plane / strides.at(axis) % sizes.at(axis);
  }

  std::map<char, long> sizes;
  std::map<char, long> strides;
  long planes = 1;
};

// The page of each plane that is in this file. `next_page` serves images that name no pages.
std::map<long, int> pages_by_plane(pugi::xml_node pixels, const Axes& axes, std::string_view uuid,
                                   int page_count, long& next_page) {
  std::map<long, int> pages;
  const auto add = [&](long plane, long page, long count) {
    for (; count > 0 && page < page_count && plane < axes.planes; --count) {
      pages.emplace(plane++, static_cast<int>(page++));
    }
    next_page = page;
  };
  const auto blocks = children(pixels, "TiffData");
  if (blocks.empty()) add(0, next_page, axes.planes);
  for (const pugi::xml_node block : blocks) {
    const auto uuids = children(block, "UUID");
    if (!uuids.empty() && !uuid.empty() && uuid != uuids[0].child_value()) continue;
    const auto field = [&](const std::string& name, long otherwise = 0) {
      return std::clamp<long>(block.attribute(name.c_str()).as_llong(otherwise), 0, kLargestCount);
    };
    long first = 0;
    for (const auto& [axis, step] : axes.strides)
      first += step * field(std::string("First") + axis);
    add(first, field("IFD"), field("PlaneCount", block.attribute("IFD") ? 1 : page_count));
  }
  return pages;
}

TiffScene ome_scene(pugi::xml_node pixels, const Axes& axes, const std::map<long, int>& pages) {
  TiffScene scene{.planes_are_depths = true, .time_points = static_cast<int>(axes.sizes.at('T'))};
  std::map<long, std::vector<int>> by_channel;
  for (const auto& [plane, page] : pages) {
    const bool at_first = axes.along('T', plane) == axes.along('T', pages.begin()->first);
    if (at_first) by_channel[axes.along('C', plane)].push_back(page);
  }
  const auto channels = children(pixels, "Channel");
  for (const auto& [index, own] : by_channel) {
    const pugi::xml_node channel =
        index < std::ssize(channels) ? channels[index] : pugi::xml_node();
    scene.pages.push_back(own);
    scene.channels.emplace_back(
        channel.attribute("Name").as_string(channel.attribute("Fluor").value()));
  }
  if (pixels.attribute("PhysicalSizeX")) {
    scene.pixel_um = {length_um(pixels, "PhysicalSizeX"), length_um(pixels, "PhysicalSizeY")};
  }
  if (const double um = length_um(pixels, "PhysicalSizeZ"); um > 0) scene.plane_spacing_um = um;
  return scene;
}

}  // namespace

std::vector<TiffScene> parse_ome(std::string_view text, int page_count) {
  pugi::xml_document document;
  if (!document.load_buffer(text.data(), text.size())) return {};
  std::vector<TiffScene> scenes;
  long next_page = 0;
  for (const pugi::xml_node root : children(document, "OME")) {
    for (const pugi::xml_node image : children(root, "Image")) {
      for (const pugi::xml_node pixels : children(image, "Pixels")) {
        const Axes axes(pixels);
        const auto pages =
            pages_by_plane(pixels, axes, root.attribute("UUID").value(), page_count, next_page);
        if (pages.empty()) continue;
        scenes.push_back(ome_scene(pixels, axes, pages));
        scenes.back().name = image.attribute("Name").value();
      }
    }
  }
  return scenes;
}

std::vector<TiffScene> parse_qptiff(std::span<const std::string> texts) {
  TiffScene scene;
  for (int page = 0; page < std::ssize(texts); ++page) {
    pugi::xml_document document;
    // They claim to be UTF-16, and are not.
    document.load_string(texts[page].c_str());
    const pugi::xml_node root = document.child("PerkinElmer-QPI-ImageDescription");
    if (std::string_view(root.child_value("ImageType")) != "FullResolution") continue;
    scene.pages.push_back({page});
    scene.channels.emplace_back(root.child_value("Name"));
  }
  return scene.pages.empty() ? std::vector<TiffScene>() : std::vector{scene};
}

std::string_view ImageJDescription::field(const std::string& key) const {
  const std::size_t at = text_.find('\n' + key + '=');
  if (at == std::string_view::npos) return {};
  const std::string_view rest = text_.substr(at + key.size() + 2);
  return trimmed(rest.substr(0, rest.find('\n')));
}

double ImageJDescription::number(const std::string& key) const {
  return parse_number(field(key)).value_or(0);
}

int ImageJDescription::count(const std::string& key) const {
  return static_cast<int>(count_of(number(key)));
}

std::vector<TiffScene> ImageJDescription::scenes(int page_count, PixelPoint resolution) const {
  if (empty()) return {};
  const auto unit_um = [&](const std::string& key) {
    return microns_in(field(key).empty() ? field("unit") : field(key));
  };
  TiffScene scene{.pixel_um =
                      PixelPoint{unit_um("unit") / resolution.x, unit_um("yunit") / resolution.y}};
  if (const double um = std::abs(number("spacing")) * unit_um("zunit"); um > 0) {
    scene.plane_spacing_um = um;
  }
  int channels = count("channels");
  int planes = count("slices");
  scene.time_points = count("frames");
  // Other programs keep the description of a stack when they save a part of it.
  if (1L * channels * planes > page_count || channels * planes * 1L * scene.time_points == 1) {
    channels = scene.time_points = 1;
    planes = std::min(page_count, count("images"));
  }
  // ImageJ calls the pages of any plain stack slices, whatever they are.
  scene.planes_are_depths = channels > 1;
  scene.channels.resize(channels);
  scene.pages.resize(channels);
  for (int page = 0; page < channels * planes; ++page) scene.pages[page % channels].push_back(page);
  return {scene};
}

}  // namespace jetmatch::decode
