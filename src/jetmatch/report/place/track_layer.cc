#include "jetmatch/report/place/track_layer.h"

#include <tbb/parallel_for.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <set>

#include "jetmatch/io/section_json.h"

namespace jetmatch {
namespace {

using Json = nlohmann::json;

constexpr double kDyeBytes = 6e6;

}  // namespace

std::string layer_of(std::span<const Track> tracks, const Brain& brain, const ReportSignal& dye) {
  Json layer{{"tracks", Json::array()}, {"dye", dye.name}, {"pictures", Json::array()}};
  std::set<std::size_t> crossed;
  for (const Track& track : tracks) {
    Json json{{"name", track.name}, {"length", std::lround(track.length_um)}, {"note", track.note}};
    for (const RegionRun& run : track.runs) {
      const Region& region = brain.atlas->atlas.ontology[run.region];
      json["runs"].push_back({run.from_um, run.to_um, region.acronym, region.name,
                              run.region == kOutside ? Json() : Json(region.rgb)});
    }
    for (const TrackPoint& p : track.points) {
      const Section& section = brain.sections[p.section];
      json["points"].push_back({section.source.name, section.part, p.pixel.x, p.pixel.y,
                                std::lround(dot(p.point - track.entry(), track.line.direction))});
      crossed.insert(p.section);
    }
    layer["tracks"].push_back(std::move(json));
  }
  if (dye.name.empty()) return dumped(layer);
  const std::vector sections(crossed.begin(), crossed.end());
  std::vector<std::string> urls(sections.size());
  tbb::parallel_for(std::size_t{0}, sections.size(), [&](std::size_t i) {
    urls[i] = signal_url(dye, sections[i], kDyeBytes / static_cast<double>(sections.size()));
  });
  for (std::size_t i = 0; i < sections.size(); ++i) {
    const Section& section = brain.sections[sections[i]];
    layer["pictures"].push_back({section.source.name, section.part, urls[i]});
  }
  return dumped(layer);
}

}  // namespace jetmatch
