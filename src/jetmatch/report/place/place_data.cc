#include "jetmatch/report/place/place_data.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "jetmatch/io/mapping_json.h"
#include "jetmatch/io/svg_figure.h"
#include "jetmatch/io/text.h"
#include "jetmatch/report/page.h"
#include "jetmatch/study/section_facts.h"

namespace jetmatch {
namespace {

using Json = nlohmann::json;

constexpr int kCandidateSide = 200;
constexpr std::size_t kCandidatesShown = 3;

double to_places(double value, double scale) { return std::round(value * scale) / scale; }

Json box_of(const cv::Rect2d& box) { return {box.x, box.y, box.width, box.height}; }

}  // namespace

Json json_of(const Overlay& overlay) {
  return {{"width", overlay.size.width},
          {"height", overlay.size.height},
          {"regions", overlay.regions},
          {"runs", base64(overlay.runs)}};
}

Json summary_of(const Section& section, const Placement& placement, CuttingPlane cutting,
                const Atlas& atlas) {
  Json json{{"file", section.source.name},
            {"part", section.part},
            {"parts", section.parts},
            {"series", section.series},
            {"nr", section.nr ? Json(*section.nr) : Json()},
            {"status", name_of(placement.status)},
            {"note", placement.note},
            {"channel", section.channel},
            {"size", {section.file_size.width, section.file_size.height}},
            {"box", box_of(section.box)},
            {"frame", box_of(section.frame())},
            {"byHand", section.by_hand},
            {"correction", Json::object()}};
  for_each_correctable([&](const char* key, auto field) {
    if (section.correction.*field) json["correction"][key] = *(section.correction.*field);
  });
  if (!placement.placed()) return json;
  const SectionFacts facts = facts_of(placement.plane, cutting, atlas);
  json.update({{"depth", to_places(facts.cut.depth_um, 10)},
               {"sd", to_places(placement.depth_sd_um, 10)},
               {"slope", to_places(facts.cut.slope_down, 1e4)},
               {"bregma", facts.bregma_mm ? Json(to_places(*facts.bregma_mm, 1e3)) : Json()},
               {"tiltMl", to_places(facts.tilt.ml_deg, 100)},
               {"tiltDv", to_places(facts.tilt.dv_deg, 100)},
               {"rotation", to_places(facts.pose.rotation_deg, 100)},
               {"mirrored", facts.pose.mirrored},
               {"hemisphere", name_of(placement.hemisphere)},
               {"sideSource", name_of(placement.side_source)},
               {"score", to_places(placement.score, 1e4)}});
  if (placement.hemisphere == Hemisphere::kWhole && cutting != CuttingPlane::kSagittal) {
    json["rightward"] =
        to_places(std::atan2(placement.plane.down.ml, placement.plane.right.ml), 100);
  }
  return json;
}

void add_shading(Json& json, const char* key, const Contours& outlines, const Section& section) {
  if (outlines.empty()) return;
  Contours shown =
      transformed(outlines, Affine2::translation({1.0 * section.box.x, 1.0 * section.box.y}));
  for (auto& outline : shown) {
    for (PixelPoint& p : outline) p = {to_places(p.x, 10), to_places(p.y, 10)};
  }
  json[key] = json_of(shown);
}

Json evidence_of(const Section& section, const Placement& placement, const Atlas& atlas,
                 const EvidenceOptions& options) {
  Json json = Json::object();
  add_shading(json, "damage", section.damage, section);
  add_shading(json, "restored", section.restored, section);
  for (const Landmark& landmark : section.landmarks)
    json["landmarks"].push_back(
        {landmark.pixel.x + section.box.x, landmark.pixel.y + section.box.y});
  if (!placement.placed()) return json;
  const cv::Size box = section.box.size();
  json["overlay"] =
      json_of(overlay_of(atlas, placement.plane, placement.mapping, box, options.overlay_side));
  add_shading(json, "unmatched", placement.unmatched, section);
  Json scores = Json::array();
  for (const float score : placement.profile.scores) scores.push_back(to_places(score, 1e3));
  json["profile"] = {{"first", placement.profile.first_um},
                     {"step", placement.profile.step_um},
                     {"scores", scores}};
  for (const NodeVote& vote : placement.votes) {
    for (const float value : {vote.x, vote.y, vote.offset_um})
      json["votes"].push_back(std::lround(value));
  }
  for (const Candidate& candidate :
       std::span(placement.candidates)
           .first(std::min(kCandidatesShown, placement.candidates.size()))) {
    Json entry{{"depth", std::lround(candidate.depth_um)},
               {"score", to_places(candidate.score, 1e4)}};
    if (options.draws_candidates && placement.status == Status::kCheck) {
      entry["overlay"] = json_of(overlay_of(atlas, candidate.plane, {}, box, kCandidateSide));
    }
    json["candidates"].push_back(std::move(entry));
  }
  return json;
}

Json sample_of(const std::vector<ReportPoint>& points, double most) {
  const auto stride =
      static_cast<std::size_t>(std::ceil(static_cast<double>(points.size()) / most));
  Json flat = Json::array();
  for (std::size_t i = 0; i < points.size(); i += stride) {
    flat.push_back(to_places(points[i].x, 10));
    flat.push_back(to_places(points[i].y, 10));
    flat.push_back(points[i].stray ? -1 : points[i].cell_class);
  }
  return flat;
}

Json data_of(const PlaceReport& report, const PlacementFile& file) {
  const Atlas& atlas = file.atlas->atlas;
  const SideView side = side_view_of(atlas, file.options.plane);
  Json data{{"title", report.title},
            {"atlas", atlas.name},
            {"plane", name_of(file.options.plane)},
            {"summary", file.summary},
            {"correctable", report.correctable},
            {"side", {{"picture", data_url(side.jpeg)}, {"area", box_of(side.area)}}},
            {"classes", report.classes},
            {"signals", Json::array()},
            {"counts", Json::array()},
            {"sections", Json::array()}};
  const std::vector<bool> divided = divided_regions(atlas.labels, atlas.ontology);
  for (std::size_t i = 0; i < divided.size(); ++i) {
    const Region& region = atlas.ontology[i];
    const Region own = remainder_of(region);
    data["regions"].push_back(
        {region.acronym, region.name, region.parent, region.rgb,
         divided[i] ? Json{{"acronym", own.acronym}, {"name", own.name}} : Json()});
  }
  for (const ReportSignal& signal : report.signals) data["signals"].push_back(signal.name);
  for (const ReportCount& count : report.counts) {
    data["counts"].push_back(
        {count.region, count.cell_class, count.left, count.right, count.doubtful, count.series});
  }
  for (std::size_t i = 0; i < file.sections.size(); ++i) {
    data["sections"].push_back(
        summary_of(file.sections[i], file.placements[i], file.options.plane, atlas));
  }
  return data;
}

}  // namespace jetmatch
