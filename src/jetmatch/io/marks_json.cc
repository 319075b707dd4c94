#include "jetmatch/io/marks_json.h"

#include <nlohmann/json.hpp>
#include <stdexcept>

#include "jetmatch/io/section_json.h"
#include "jetmatch/study/image_source.h"

namespace jetmatch {
namespace {

using Json = nlohmann::json;

// In milliseconds. Programs that read JSON keep whole numbers up to this.
constexpr double kLatestTime = 9e15;

PixelPoint pixel_in(const Json& mark) {
  return {number_in(mark.at(1), 0, kMaxImageSide), number_in(mark.at(2), 0, kMaxImageSide)};
}

}  // namespace

std::int64_t time_in(const Json& json) {
  return static_cast<std::int64_t>(number_in(json, 0, kLatestTime));
}

Json json_of(const Marks& marks) {
  Json json{{"cells", Json::array()}, {"tunings", Json::array()}, {"tracks", Json::array()}};
  for (const auto& [channel, pixel, is_cell] : marks.cells)
    json["cells"].push_back({channel, pixel.x, pixel.y, is_cell});
  for (const auto& [channel, diameter_um, threshold, time] : marks.tunings) {
    Json& entry = json["tunings"].emplace_back(Json{{"channel", channel}, {"time", time}});
    if (diameter_um) entry["diameter_um"] = *diameter_um;
    if (threshold) entry["threshold"] = *threshold;
  }
  for (const auto& [track, pixel] : marks.tracks)
    json["tracks"].push_back({track, pixel.x, pixel.y});
  return json;
}

Marks marks_in(const Json& json) {
  Marks marks;
  for (const Json& mark : json.at("cells"))
    marks.cells.push_back({mark.at(0), pixel_in(mark), mark.at(3)});
  for (const Json& entry : json.at("tunings")) {
    const auto given = [&](const char* key) {
      return entry.contains(key) ? std::optional(number_in(entry[key], 1e-3, 1e6)) : std::nullopt;
    };
    marks.tunings.push_back(
        {entry.at("channel"), given("diameter_um"), given("threshold"), time_in(entry.at("time"))});
  }
  for (const Json& mark : json.at("tracks")) marks.tracks.push_back({mark.at(0), pixel_in(mark)});
  return marks;
}

}  // namespace jetmatch
