#include "jetmatch/io/geojson.h"

#include <fmt/compile.h>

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

// A section has tens of thousands of vertices, which as a JSON tree cost more than tracing them.
void append_polygon(std::string& text, const Polygon& polygon) {
  // QuPath keeps hundredths of a pixel.
  const auto short_form = [](double value) { return std::round(100 * value) / 100; };
  text += '[';
  for (const Ring& ring : polygon) {
    text += '[';
    for (std::size_t i = 0; i <= ring.size(); ++i) {
      const PixelPoint p = ring[i % ring.size()];
      fmt::format_to(std::back_inserter(text), FMT_COMPILE("[{},{}],"), short_form(p.x),
                     short_form(p.y));
    }
    close_list(text);
  }
  close_list(text);
}

std::string properties_of(const Region& region, bool right) {
  using Json = nlohmann::ordered_json;
  // QuPath parts the levels of a class with colons, and refuses one within a level.
  std::string level = region.acronym;
  std::ranges::replace(level, ':', ' ');
  const Json properties{
      {"objectType", "annotation"},
      {"name", region.acronym},
      {"isLocked", true},
      {"classification",
       {{"names", Json::array({right ? "Right" : "Left", level})}, {"color", region.rgb}}},
      {"measurements", {{"ID", region.id}}},
      {"metadata", {{"region", region.name}}}};
  return properties.dump(-1, ' ', true, Json::error_handler_t::replace);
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

std::string to_geojson(std::span<const Outlines> sections, const Ontology& ontology) {
  std::string text = R"({"type":"FeatureCollection","features":[)";
  for (const Outlines& outlines : sections) {
    for (const auto& [zone, polygons] : outlines) {
      const bool several = polygons.size() > 1;
      text += fmt::format(
          "\n"
          R"({{"type":"Feature","geometry":{{"type":"{}","coordinates":{})",
          several ? "MultiPolygon" : "Polygon", several ? "[" : "");
      for (const Polygon& polygon : polygons) append_polygon(text, polygon);
      if (several) close_list(text);
      text.back() = '}';
      text += R"(,"properties":)" + properties_of(ontology[region_of(zone)], is_right(zone)) + "},";
    }
  }
  close_list(text);
  text.back() = '}';
  return text + '\n';
}

}  // namespace jetmatch
