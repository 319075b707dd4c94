#include "jetmatch/io/geojson.h"

#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "jetmatch/io/atomic_file.h"
#include "jetmatch/io/text.h"
#include "jetmatch/study/image_source.h"

namespace jetmatch {
namespace {

// Closes a list whose items each end in a comma.
void close_list(std::string& text) {
  if (text.back() == ',') text.pop_back();
  text += "],";
}

// QuPath keeps hundredths of a pixel, and whole numbers are far quicker to print.
void append_number(std::string& text, double value) {
  const std::int64_t hundredths = std::llround(100 * std::abs(value));
  if (value < 0) text += '-';
  const fmt::format_int whole(hundredths / 100);
  text.append(whole.data(), whole.size());
  text += '.';
  text += static_cast<char>('0' + hundredths / 10 % 10);
  text += static_cast<char>('0' + hundredths % 10);
}

// A section has tens of thousands of vertices, which as a JSON tree cost more than tracing them.
void append_polygon(std::string& text, const Polygon& polygon) {
  text += '[';
  for (const Ring& ring : polygon) {
    text += '[';
    for (std::size_t i = 0; i <= ring.size(); ++i) {
      const PixelPoint p = ring[i < ring.size() ? i : 0];
      text += '[';
      append_number(text, p.x);
      text += ',';
      append_number(text, p.y);
      text += "],";
    }
    close_list(text);
  }
  close_list(text);
}

std::string json_text(const std::string& text) {
  return nlohmann::json(text).dump(-1, ' ', true, nlohmann::json::error_handler_t::replace);
}

// Leaves the feature's properties open, for more to follow.
void open_feature(std::string& text, std::span<const Polygon> polygons, const std::string& name) {
  const bool several = polygons.size() > 1;
  text +=
      "\n"
      R"({"type":"Feature","geometry":{"type":)";
  text += several ? R"("MultiPolygon","coordinates":[)" : R"("Polygon","coordinates":)";
  for (const Polygon& polygon : polygons) append_polygon(text, polygon);
  if (several) close_list(text);
  text.back() = '}';
  text += R"(,"properties":{"objectType":"annotation","isLocked":true,"name":)" + json_text(name);
}

void open_region(std::string& text, std::span<const Polygon> polygons, const Region& region,
                 bool right, const Ontology& ontology) {
  open_feature(text, polygons, region.acronym);
  // QuPath parts the levels of a class with colons, and refuses one within a level.
  std::string level = region.acronym;
  std::ranges::replace(level, ':', ' ');
  text += fmt::format(
      R"(,"classification":{{"names":["{}",{}],"color":[{}]}},"measurements":{{"ID":{}{}}},)"
      R"("metadata":{{"region":{}}})",
      right ? "Right" : "Left", json_text(level), fmt::join(region.rgb, ","), region.id,
      region.parent == kOutside ? ""
                                : fmt::format(R"(,"Parent ID":{})", ontology[region.parent].id),
      json_text(region.name));
}

void append_section(std::string& text, const NestedOutlines& outlines, const Ontology& ontology,
                    const std::vector<bool>& divided) {
  std::map<Zone, std::vector<Zone>> children;
  for (const auto& [zone, polygons] : outlines.whole) {
    const RegionIndex parent = ontology[region_of(zone)].parent;
    children[parent == kOutside ? kNoZone : zone_of(parent, is_right(zone))].push_back(zone);
  }
  // Among the zones that wait, this stands for the end of a list of children.
  constexpr Zone kEndOfList = -1;
  for (std::vector<Zone> waiting{kNoZone}; !waiting.empty();) {
    const Zone zone = waiting.back();
    waiting.pop_back();
    if (zone == kEndOfList) {
      text.back() = ']';
      text += "}},";
      continue;
    }
    const RegionIndex index = region_of(zone);
    zone == kNoZone
        ? open_feature(text, outlines.section, "Root")
        : open_region(text, outlines.whole.at(zone), ontology[index], is_right(zone), ontology);
    if (zone != kNoZone && !divided[index]) {
      text += "}},";
      continue;
    }
    text += R"(,"childObjects":[)";
    if (const auto own = outlines.own.find(zone); own != outlines.own.end()) {
      Region rest = remainder_of(ontology[index]);
      rest.parent = index;
      open_region(text, own->second, rest, is_right(zone), ontology);
      text += "}},";
    }
    waiting.push_back(kEndOfList);
    waiting.insert(waiting.end(), children[zone].rbegin(), children[zone].rend());
  }
}

Contours polygon_in(const nlohmann::json& rings) {
  Contours polygon;
  for (const nlohmann::json& ring : rings) {
    Ring& outline = polygon.emplace_back();
    for (const nlohmann::json& position : ring) {
      outline.push_back({position.at(0), position.at(1)});
      if (length(outline.back()) > 2.0 * kMaxImageSide)
        throw std::invalid_argument("a position is far beyond any image");
    }
    if (outline.size() > 1 && outline.back() == outline.front()) outline.pop_back();
  }
  return polygon;
}

std::vector<Contours> polygons_in(const nlohmann::json& root) {
  std::vector<Contours> polygons;
  // Not by recursion, since a file may nest to any depth.
  std::vector<const nlohmann::json*> objects{&root};
  for (std::size_t next = 0; next < objects.size(); ++next) {
    const nlohmann::json& json = *objects[next];
    if (json.is_array() || json.is_null()) {
      for (const nlohmann::json& item : json) objects.push_back(&item);
      continue;
    }
    const std::string type = json.at("type");
    if (type == "FeatureCollection") {
      objects.push_back(&json.at("features"));
    } else if (type == "GeometryCollection") {
      objects.push_back(&json.at("geometries"));
    } else if (type == "Feature") {
      objects.push_back(&json.at("geometry"));
    } else if (type == "Polygon") {
      polygons.push_back(polygon_in(json.at("coordinates")));
    } else if (type == "MultiPolygon") {
      for (const nlohmann::json& rings : json.at("coordinates"))
        polygons.push_back(polygon_in(rings));
    } else {
      throw std::invalid_argument(fmt::format("it has the type \"{}\"", type));
    }
  }
  return polygons;
}

}  // namespace

std::vector<Contours> read_geojson_polygons(const std::filesystem::path& path) {
  const auto unusable = [&](const char* cause) {
    return std::runtime_error(
        fmt::format("{} is not a GeoJSON file of polygons ({}). Export closed shapes only.",
                    path.string(), cause));
  };
  try {
    return polygons_in(nlohmann::json::parse(decoded_text(read_file(path))));
  } catch (const nlohmann::json::exception& error) {
    throw unusable(error.what());
  } catch (const std::invalid_argument& error) {
    throw unusable(error.what());
  }
}

std::string to_geojson(std::span<const NestedOutlines> sections, const Ontology& ontology,
                       const std::vector<bool>& divided) {
  std::string text = R"({"type":"FeatureCollection","features":[)";
  for (const NestedOutlines& outlines : sections) {
    if (!outlines.section.empty()) append_section(text, outlines, ontology, divided);
  }
  close_list(text);
  text.back() = '}';
  return text + '\n';
}

}  // namespace jetmatch
