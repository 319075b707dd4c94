#include "jetmatch/io/section_json.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <exception>
#include <nlohmann/json.hpp>

#include "jetmatch/io/atomic_file.h"
#include "jetmatch/io/hasher.h"
#include "jetmatch/io/mapping_json.h"
#include "jetmatch/io/marks_json.h"
#include "jetmatch/io/placement_file.h"
#include "jetmatch/io/text.h"
#include "jetmatch/io/version.h"

namespace jetmatch {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

// Stands in for an error that is not finite.
constexpr double kLargestErrorUm = 1e6;

// In the order of each enumeration.
constexpr std::array kStatuses{"ok", "check", "failed", "excluded"};
constexpr std::array kHemispheres{"whole", "left", "right"};
constexpr std::array kSideSources{"assumed", "inferred", "user", "marked"};
constexpr std::array kPlanes{"coronal", "sagittal", "horizontal"};
constexpr std::array kPlaneUses{"brightest", "darkest", "channels", "one"};

template <class Enum, std::size_t N>
Enum named(const std::array<const char*, N>& names, const Json& json) {
  const std::string word = json;
  const auto found = std::ranges::find(names, word);
  if (found == names.end()) throw std::invalid_argument(fmt::format("\"{}\" means nothing", word));
  return static_cast<Enum>(found - names.begin());
}

double to_places(double value, double scale) {
  return std::isfinite(value) ? std::round(value * scale) / scale : 0;
}

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

template <class T>
std::optional<T> if_present(const Json& object, const char* key) {
  if (!object.contains(key) || object[key].is_null()) return std::nullopt;
  return object[key].get<T>();
}

// A name on disk need not be UTF-8, and JSON must be.
Json path_text(const fs::path& path) {
  const std::string text = path.string();
  return valid_utf8(text) == text ? Json(text)
                                  : Json(std::vector<std::uint8_t>(text.begin(), text.end()));
}

fs::path text_path(const Json& json) {
  if (json.is_string()) return json.get<std::string>();
  const auto bytes = json.get<std::vector<std::uint8_t>>();
  return std::string(bytes.begin(), bytes.end());
}

Json json_of(const Plane& plane) {
  const auto point = [](MicronPoint p) { return Json{p.ap, p.dv, p.ml}; };
  return {
      {"origin", point(plane.origin)}, {"right", point(plane.right)}, {"down", point(plane.down)}};
}

Plane plane_in(const Json& json) {
  const auto point = [](const Json& p) { return MicronPoint{p.at(0), p.at(1), p.at(2)}; };
  return {point(json.at("origin")), point(json.at("right")), point(json.at("down"))};
}

// Left out if there are none.
void put_outlines(Json& json, const char* key, Contours outlines) {
  if (outlines.empty()) return;
  for (auto& outline : outlines) {
    for (PixelPoint& p : outline) p = {to_places(p.x, 100), to_places(p.y, 100)};
  }
  json[key] = json_of(outlines);
}

Contours outlines_in(const Json& json, const char* key) {
  return json.contains(key) ? contours_in(json[key]) : Contours();
}

Json json_of(const ErrorMap& error) {
  std::vector<int> um;
  for (const float value : error.um) um.push_back(cvRound(std::fmin(value, kLargestErrorUm)));
  const cv::Rect2d& area = error.area;
  return {
      {"area", {area.x, area.y, area.width, area.height}}, {"columns", error.um.cols}, {"um", um}};
}

ErrorMap error_in(const Json& json) {
  const Json& a = json.at("area");
  const cv::Rect2d area{a.at(0), a.at(1), a.at(2), a.at(3)};
  const auto um = json.at("um").get<std::vector<float>>();
  const int columns = whole_in(json.at("columns"), 1, INT32_MAX);
  if (area.empty() || um.empty() || um.size() % columns != 0)
    throw std::invalid_argument("a map of errors has no area, or does not fill its rows");
  return {area, cv::Mat(um, true).reshape(1, static_cast<int>(um.size()) / columns)};
}

void put_placement(Json& json, const Placement& placement) {
  json["status"] = name_of(placement.status);
  json["note"] = placement.note;
  if (!placement.placed()) return;
  json["plane"] = json_of(placement.plane);
  json["depth_sd_um"] = to_places(placement.depth_sd_um, 1e2);
  json["hemisphere"] = name_of(placement.hemisphere);
  json["side_source"] = name_of(placement.side_source);
  json["score"] = to_places(placement.score, 1e6);
  put_mapping(json, placement.mapping);
  Json& candidates = json["candidates"] = Json::array();
  for (const Candidate& candidate : placement.candidates) {
    candidates.push_back({{"depth_um", to_places(candidate.depth_um, 1e2)},
                          {"score", to_places(candidate.score, 1e6)},
                          {"plane", json_of(candidate.plane)}});
  }
  Json scores = Json::array();
  for (const float score : placement.profile.scores) scores.push_back(to_places(score, 1e4));
  json["profile"] = {{"first_um", placement.profile.first_um},
                     {"step_um", placement.profile.step_um},
                     {"scores", std::move(scores)}};
  Json& votes = json["votes"] = Json::array();
  for (const NodeVote& vote : placement.votes) {
    votes.push_back({to_places(vote.x, 10), to_places(vote.y, 10), to_places(vote.offset_um, 1)});
  }
  json["tissue"] = Json::array();
  put_outlines(json, "tissue", placement.tissue);
  json["tissue_is_exact"] = placement.tissue_is_exact;
  put_outlines(json, "unmatched", placement.unmatched);
  if (!placement.error.um.empty()) json["error"] = json_of(placement.error);
}

Json json_of(const Selection& selection) {
  return {{"scene", selection.scene},
          {"planes", kPlaneUses[static_cast<int>(selection.planes)]},
          {"plane", selection.plane}};
}

Json json_of(const ScanRecord& scan) {
  Json json{{"file", scan.file},
            {"scene", scan.scene},
            {"scene_number", scan.scene_number},
            {"shares_file", scan.shares_file},
            {"stated_pixel_um", or_null(scan.stated_pixel_um)},
            {"pixel_aspect", scan.pixel_aspect},
            {"look", scan.look}};
  if (const auto& c = scan.calibration)
    json["calibration"] = {c->scale.x, c->scale.y, c->origin.x, c->origin.y};
  if (const cv::Rect& s = scan.slide; !s.empty()) json["slide"] = {s.x, s.y, s.width, s.height};
  return json;
}

Json statements_of(const Section& section) {
  Json json{{"correction", Json::object()}};
  for_each_correctable([&](const char* key, auto field) {
    if (section.correction.*field) json["correction"][key] = *(section.correction.*field);
  });
  for (const auto& [pixel, point] : section.landmarks)
    json["landmarks"].push_back({pixel.x, pixel.y, point.ap, point.dv, point.ml});
  put_outlines(json, "damage", section.damage);
  put_outlines(json, "restored", section.restored);
  return json;
}

ImageSource source_in(const Json& json, const fs::path& folder) {
  ImageSource source{get_path(json, folder), json.at("file")};
  // Version 1 read a file's first picture, and took its unexplained pages for channels.
  source.selection.planes = Planes::kChannels;
  if (!json.contains("selection")) return source;
  const Json& selection = json["selection"];
  source.selection = {whole_in(selection.at("scene"), 0, INT32_MAX),
                      named<Planes>(kPlaneUses, selection.at("planes")),
                      whole_in(selection.at("plane"), 0, INT32_MAX)};
  return source;
}

ScanRecord scan_in(const Json& section) {
  if (!section.contains("scan")) return {.file = section.at("file")};
  const Json& json = section["scan"];
  ScanRecord scan{.file = json.at("file"),
                  .scene = json.at("scene"),
                  .scene_number = whole_in(json.at("scene_number"), 1, INT32_MAX),
                  .shares_file = json.at("shares_file"),
                  .stated_pixel_um = if_present<double>(json, "stated_pixel_um"),
                  .pixel_aspect = json.at("pixel_aspect"),
                  .digest = section.at("digest"),
                  .look = json.at("look")};
  if (!(scan.pixel_aspect > 0)) throw std::invalid_argument("a pixel has no height");
  if (const auto c = if_present<std::array<double, 4>>(json, "calibration")) {
    scan.calibration = {{(*c)[0], (*c)[1]}, {(*c)[2], (*c)[3]}};
  }
  if (const auto s = if_present<std::array<int, 4>>(json, "slide")) {
    scan.slide = {(*s)[0], (*s)[1], (*s)[2], (*s)[3]};
  }
  return scan;
}

}  // namespace

std::string dumped(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

void put_path(Json& object, const fs::path& path, const fs::path& folder) {
  if (path.empty()) return;
  std::error_code ignored;
  const fs::path whole = fs::weakly_canonical(fs::absolute(path), ignored);
  object["path"] = path_text(whole);
  object["relative_path"] = path_text(whole.lexically_relative(folder));
}

fs::path get_path(const Json& object, const fs::path& folder) {
  if (!object.contains("path")) return {};
  std::error_code ignored;
  const fs::path whole = text_path(object["path"]);
  const fs::path moved = folder / text_path(object.at("relative_path"));
  if (!fs::exists(moved, ignored) || fs::equivalent(whole, moved, ignored)) {
    return whole;
  }
  // A project may have been copied, and its first home used for another.
  const std::string digest = object.value("digest", "");
  const bool displaced =
      !digest.empty() && digest_of_scan(whole) != digest && digest_of_scan(moved) == digest;
  return displaced || !fs::exists(whole, ignored) ? moved : whole;
}

Placement placement_in(const Json& json, const cv::Rect& box) {
  Placement placement{.status = named<Status>(kStatuses, json.at("status")),
                      .note = json.at("note")};
  if (!placement.placed()) return placement;
  if (box.empty()) throw std::invalid_argument("a placed section has no box");
  placement.plane = plane_in(json.at("plane"));
  if (!std::isnormal(length(cross(placement.plane.right, placement.plane.down)))) {
    throw std::invalid_argument("a plane has no area");
  }
  placement.depth_sd_um = json.at("depth_sd_um");
  placement.hemisphere = named<Hemisphere>(kHemispheres, json.at("hemisphere"));
  placement.side_source = named<SideSource>(kSideSources, json.at("side_source"));
  placement.score = json.at("score");
  placement.mapping = mapping_in(json, box.size());
  for (const Json& c : json.at("candidates")) {
    placement.candidates.push_back({c.at("depth_um"), c.at("score"), plane_in(c.at("plane"))});
  }
  const Json& profile = json.at("profile");
  placement.profile = {profile.at("first_um"), profile.at("step_um"), profile.at("scores")};
  for (const Json& v : json.at("votes")) placement.votes.push_back({v.at(0), v.at(1), v.at(2)});
  placement.tissue = contours_in(json.at("tissue"));
  placement.tissue_is_exact = json.value("tissue_is_exact", false);
  placement.unmatched = outlines_in(json, "unmatched");
  if (json.contains("error")) placement.error = error_in(json["error"]);
  return placement;
}

Json json_of(const PlaceOptions& options) {
  return {{"atlas", options.atlas},
          {"independent", options.independent ? 1 : 0},
          {"unordered", options.unordered ? 1 : 0},
          {"spacing", or_null(options.spacing_um)},
          {"depth-range", options.depth_range},
          {"number-pattern", options.number_pattern},
          {"plane", name_of(options.plane)},
          {"hemisphere", options.hemisphere ? name_of(*options.hemisphere) : ""},
          {"mirror", options.mirror ? 1 : 0},
          {"marked-side", options.marked_side ? name_of(*options.marked_side) : ""},
          {"partial", options.partial ? 1 : 0},
          {"channel", options.channel},
          {"pixel-size", or_null(options.pixel_size_um)},
          {"slide-order", options.slide_order},
          {"corrections", options.corrections.string()},
          {"landmarks", options.landmarks.string()},
          {"damage", options.damage.string()}};
}

PlaceOptions options_in(const Json& json, const Json& plane) {
  const auto side = [&](const char* key) {
    return json.value(key, "").empty() ? std::nullopt
                                       : std::optional(named<Hemisphere>(kHemispheres, json[key]));
  };
  return {.atlas = json.value("atlas", ""),
          .independent = json.value("independent", 0) != 0,
          .unordered = json.value("unordered", 0) != 0,
          .spacing_um = if_present<double>(json, "spacing"),
          .depth_range = json.value("depth-range", ""),
          .number_pattern = json.value("number-pattern", ""),
          .plane = named<CuttingPlane>(kPlanes, plane),
          .hemisphere = side("hemisphere"),
          .mirror = json.value("mirror", 0) != 0,
          .marked_side = side("marked-side"),
          .partial = json.value("partial", 0) != 0,
          .channel = json.value("channel", ""),
          .pixel_size_um = if_present<double>(json, "pixel-size"),
          .slide_order = json.value("slide-order", "rows"),
          .corrections = json.value("corrections", ""),
          .landmarks = json.value("landmarks", ""),
          .damage = json.value("damage", "")};
}

Json json_of(const Section& section, const Placement& placement, const fs::path& folder) {
  const cv::Rect& box = section.box;
  Json json{{"file", section.source.name},
            {"selection", json_of(section.source.selection)},
            {"scan", json_of(section.scan)},
            {"digest", section.scan.digest},
            {"part", section.part},
            {"parts", section.parts},
            {"size", {section.file_size.width, section.file_size.height}},
            {"box", {box.x, box.y, box.width, box.height}},
            {"series", section.series},
            {"nr", or_null(section.nr)},
            {"pixel_size_um", or_null(section.pixel_size_um)},
            {"channel", section.channel},
            {"channel_files", Json::array()}};
  put_path(json, section.source.path, folder);
  for (const ChannelFile& file : section.channel_files) {
    Json entry{{"file", file.source.name},
               {"label", file.label},
               {"selection", json_of(file.source.selection)},
               {"digest", file.digest}};
    put_path(entry, file.source.path, folder);
    json["channel_files"].push_back(std::move(entry));
  }
  json.update(statements_of(section));
  put_outlines(json, "claim", section.claim);
  if (!section.marks.empty()) json["marks"] = json_of(section.marks);
  json["given"] = section.given;
  if (section.by_hand) json["by_hand"] = true;
  if (section.edited_at != 0) json["edited_at"] = section.edited_at;
  put_placement(json, placement);
  return json;
}

Section section_in(const Json& json, const fs::path& folder, int series_count) {
  const auto pixels = [&](const char* key, int i) {
    return whole_in(json.at(key).at(i), 0, kMaxImageSide);
  };
  Section section{.source = source_in(json, folder),
                  .scan = scan_in(json),
                  .part = whole_in(json.at("part"), 1, INT32_MAX),
                  .parts = whole_in(json.at("parts"), 1, INT32_MAX),
                  .file_size = {pixels("size", 0), pixels("size", 1)},
                  .box = {pixels("box", 0), pixels("box", 1), pixels("box", 2), pixels("box", 3)},
                  .series = whole_in(json.at("series"), 0, series_count - 1),
                  .nr = if_present<int>(json, "nr"),
                  .pixel_size_um = if_present<double>(json, "pixel_size_um"),
                  .channel = json.at("channel")};
  if (section.box.br().x > section.file_size.width ||
      section.box.br().y > section.file_size.height) {
    throw std::invalid_argument("a box reaches outside its file");
  }
  for (const Json& file : json.at("channel_files")) {
    section.channel_files.push_back(
        {source_in(file, folder), file.at("label"), file.value("digest", "")});
  }
  section.correction = {.file = section.source.name, .part = section.part};
  for_each_correctable([&]<class T>(const char* key, std::optional<T> Correction::*field) {
    section.correction.*field = if_present<T>(json.at("correction"), key);
  });
  for (const Json& l : json.value("landmarks", Json::array()))
    section.landmarks.push_back({{l.at(0), l.at(1)}, {l.at(2), l.at(3), l.at(4)}});
  section.damage = outlines_in(json, "damage");
  section.restored = outlines_in(json, "restored");
  section.claim = outlines_in(json, "claim");
  // Before version 5, all that was said of a section was given.
  section.given =
      json.contains("given") ? json["given"].get<std::string>() : hash_of_statements(section);
  section.by_hand = json.value("by_hand", false);
  if (json.contains("edited_at")) section.edited_at = time_in(json["edited_at"]);
  if (json.contains("marks")) section.marks = marks_in(json["marks"]);
  return section;
}

std::string hash_of_statements(const Section& section) {
  const Json said = statements_of(section);
  return said == statements_of({}) ? "" : Hasher().add(dumped(said)).hex();
}

double number_in(const Json& json, double least, double most) {
  const double value = json;
  if (value >= least && value <= most) return value;
  throw std::invalid_argument(fmt::format("{:g} is not between {:g} and {:g}", value, least, most));
}

int whole_in(const Json& json, int least, int most) {
  const double value = number_in(json, least, most);
  if (value != std::floor(value)) throw std::invalid_argument("a whole number is needed");
  return static_cast<int>(value);
}

void read_our_json(const fs::path& path, std::string_view format, int newest,
                   std::string_view advice, const std::function<void(const Json&)>& read,
                   const LongList& list) {
  const auto damaged = [&](const char* cause) {
    return std::runtime_error(fmt::format("{} is damaged ({}). {}", path.string(), cause, advice));
  };
  bool in_list = false;
  // Another format or version is the better explanation, and may be stated last.
  std::exception_ptr fault;
  const auto keep = [&](int depth, Json::parse_event_t event, const Json& part) {
    if (depth == 1 && event == Json::parse_event_t::key) in_list = list.take && part == list.key;
    if (!in_list || depth != 2 || event != Json::parse_event_t::object_end) return true;
    try {
      if (!fault) list.take(part);
    } catch (const std::exception&) {
      fault = std::current_exception();
    }
    return false;
  };
  try {
    const std::string text = decoded_text(read_file(path));
    const Json json = Json::parse(text, keep);
    if (json.at("format").get<std::string>() != format)
      throw std::invalid_argument("it is another kind of file");
    if (const double stated = json.at("version"); stated > newest) {
      throw std::runtime_error(fmt::format(
          "{} has format version {}, but jetmatch {} reads only up to {}. Upgrade jetmatch.",
          path.string(), stated, version(), newest));
    }
    if (fault) std::rethrow_exception(fault);
    read(json);
  } catch (const Json::exception& error) {
    throw damaged(error.what());
  } catch (const std::invalid_argument& error) {
    throw damaged(error.what());
  }
}

std::string name_of(Status status) { return kStatuses[static_cast<int>(status)]; }
std::string name_of(Hemisphere hemisphere) { return kHemispheres[static_cast<int>(hemisphere)]; }
std::string name_of(SideSource source) { return kSideSources[static_cast<int>(source)]; }
std::string name_of(CuttingPlane plane) { return kPlanes[static_cast<int>(plane)]; }

}  // namespace jetmatch
