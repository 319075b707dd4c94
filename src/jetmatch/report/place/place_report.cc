#include "jetmatch/report/place/place_report.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "jetmatch/image/enclosure.h"
#include "jetmatch/io/atomic_file.h"
#include "jetmatch/io/display.h"
#include "jetmatch/io/mapping_json.h"
#include "jetmatch/io/text.h"
#include "jetmatch/report/page.h"
#include "jetmatch/report/place/overlay.h"
#include "jetmatch/study/section_facts.h"

namespace jetmatch {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

constexpr std::string_view kBody =
#include "place.html.inc"
    ;
constexpr std::string_view kStyle =
#include "place.css.inc"
    ;
constexpr std::string_view kScript =
// clang-format off
#include "place_overlay.js.inc"
#include "place_viewer.js.inc"
#include "place_sheet.js.inc"
#include "place_charts.js.inc"
#include "place_corrections.js.inc"
#include "place_review.js.inc"
    // clang-format on
    ;

// What all the sections' pictures and points may come to, which keeps 300 sections under 40 MB.
constexpr double kPictureBytes = 16e6;
constexpr double kPoints = 400'000;
// A noisy section takes about this much as JPEG.
constexpr double kBytesPerPixel = 0.2;
constexpr double kSmallestPictureSide = 256;
constexpr double kLargestPictureSide = 1024;
// About one pixel to a 25 µm voxel. Sections beyond kManySections get half of it.
constexpr int kOverlaySide = 480;
constexpr std::size_t kManySections = 400;
constexpr int kCandidateSide = 200;
constexpr std::size_t kCandidatesShown = 3;

double to_places(double value, double scale) { return std::round(value * scale) / scale; }

std::string dumped(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Json json_of(const cv::Rect2d& box) { return {box.x, box.y, box.width, box.height}; }

Json json_of(const Overlay& overlay) {
  return {{"width", overlay.size.width},
          {"height", overlay.size.height},
          {"regions", overlay.regions},
          {"runs", base64(overlay.runs)}};
}

std::string smaller_url(const ImageSource& source, double most_bytes) {
  const double side = std::clamp(std::sqrt(most_bytes / kBytesPerPixel * 1.4), kSmallestPictureSide,
                                 kLargestPictureSide);
  Channels channels = read_channels(source, {.longest_side = static_cast<int>(side)});
  if (!channels.info.colour) channels.images = {grey_of(channels)};
  return data_url(encode_jpeg(for_display(channels), 70));
}

// Both are null for a picture that is missing or unreadable.
Json picture_url(const Preview& preview, double most_bytes) {
  if (preview.jpeg.empty()) return nullptr;
  if (static_cast<double>(preview.jpeg.size()) <= most_bytes) return data_url(preview.jpeg);
  return smaller_url({.pixels = decode_jpeg(preview.jpeg)}, most_bytes);
}

Json picture_url(const fs::path& path, double most_bytes) {
  try {
    std::error_code missing;
    if (static_cast<double>(fs::file_size(path, missing)) <= most_bytes) {
      const std::string bytes = read_file(path);
      if (bytes.starts_with("\xff\xd8")) return data_url(bytes);
    }
    return smaller_url({path}, most_bytes);
  } catch (const std::runtime_error&) {
    return nullptr;
  }
}

// What the list and the charts of the whole series need.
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
            {"box", json_of(section.box)},
            {"frame", json_of(section.frame())},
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

// In the file's pixels, to a tenth. Left out if there are none.
void add_shading(Json& json, const char* key, const Contours& outlines, const Section& section) {
  if (outlines.empty()) return;
  Contours shown =
      transformed(outlines, Affine2::translation({1.0 * section.box.x, 1.0 * section.box.y}));
  for (auto& outline : shown) {
    for (PixelPoint& p : outline) p = {to_places(p.x, 10), to_places(p.y, 10)};
  }
  json[key] = jetmatch::json_of(shown);
}

void add_evidence(Json& json, const Section& section, const Placement& placement,
                  const Atlas& atlas, int overlay_side) {
  const cv::Size box = section.box.size();
  json["overlay"] =
      json_of(overlay_of(atlas, placement.plane, placement.mapping, box, overlay_side));
  add_shading(json, "unmatched", placement.unmatched, section);
  add_shading(json, "damage", section.damage, section);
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
    if (placement.status == Status::kCheck) {
      entry["overlay"] = json_of(overlay_of(atlas, candidate.plane, {}, box, kCandidateSide));
    }
    json["candidates"].push_back(std::move(entry));
  }
}

// Evenly through the list, as x, y and class, with -1 for a stray's.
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

Json data_of(const PlaceReport& report, const PlacementFile& file, const Atlas& atlas) {
  const SideView side = side_view_of(atlas, file.options.plane);
  Json data{{"title", report.title},
            {"atlas", atlas.name},
            {"plane", name_of(file.options.plane)},
            {"summary", file.summary},
            {"correctable", report.correctable},
            {"side", {{"picture", data_url(side.jpeg)}, {"area", json_of(side.area)}}},
            {"classes", report.classes},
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

}  // namespace

void write_place_report(const PlaceReport& report, const PlacementFile& file,
                        const fs::path& path) {
  const Atlas& atlas = file.atlas->atlas;
  const std::size_t count = file.sections.size();
  const auto each = [&](double total) { return total / static_cast<double>(count); };
  const auto part = [&](std::size_t i) {
    const Section& section = file.sections[i];
    const SectionExport pictures = i < file.exports.size() ? file.exports[i] : SectionExport{};
    const auto url = [&](Preview::Of kind, const std::string& name) {
      return file.preview ? picture_url(file.preview(section, kind), each(kPictureBytes))
                          : picture_url(report.pictures / name, each(kPictureBytes));
    };
    Json json{{"picture", url(Preview::Of::kSection, pictures.picture)}};
    if (section.part == 1 && section.parts > 1)
      json["slide"] = url(Preview::Of::kSlide, pictures.slide_picture);
    if (file.placements[i].placed()) {
      add_evidence(json, section, file.placements[i], atlas,
                   count > kManySections ? kOverlaySide / 2 : kOverlaySide);
    }
    if (i < report.points.size()) {
      json["points"] = sample_of(report.points[i], each(kPoints));
      json["pointCount"] = report.points[i].size();
    }
    return dumped(json);
  };
  write_page({report.title + " · jetmatch", kBody, kStyle, kScript,
              dumped(data_of(report, file, atlas)), count, part},
             path);
}

}  // namespace jetmatch
