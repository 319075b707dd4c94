#include "jetmatch/io/placement_file.h"

#include <nlohmann/json.hpp>

#include "jetmatch/io/section_json.h"
#include "jetmatch/io/version.h"

namespace jetmatch {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

constexpr const char* kFormat = "jetmatch placement";
constexpr int kVersion = 5;

// A picture of ours lies in the results' folder itself.
std::string picture_in(const Json& json, const char* key) {
  return fs::path(json.at(key).get<std::string>()).filename().string();
}

void add_section(const Json& entry, const fs::path& folder, PlacementFile& file) {
  // The series may not have been read yet.
  Section& section = file.sections.emplace_back(section_in(entry, folder, INT32_MAX));
  section.key = file.placements.size();
  file.placements.push_back(placement_in(entry, section.box));
  if (section.box.empty()) section.failure = file.placements.back().note;
  file.exports.push_back(
      {picture_in(entry, "picture"), picture_in(entry, "slide_picture"), entry.at("quicknii_nr")});
}

// `listed` has the sections, which `json` no longer does.
PlacementFile placement_file_in(const Json& json, const fs::path& folder, PlacementFile listed) {
  const Json& atlas = json.at("atlas");
  PlacementFile file{
      {.options = options_in(json.at("settings"), json.at("plane")), .summary = json.at("summary")},
      atlas.at("name"),
      get_path(atlas, folder),
      atlas.at("hash"),
      std::move(listed.exports),
      json.at("hashes")};
  for (const Json& series : json.at("series")) {
    SeriesFit& fit = file.series.emplace_back();
    if (const Json spacing = series.value("spacing_um", Json()); !spacing.is_null())
      fit.spacing_um = spacing;
    if (series.contains("tilt_ml_deg"))
      fit.tilt = {series["tilt_ml_deg"], series.at("tilt_dv_deg")};
  }
  if (json.at("sections") != Json::array()) throw std::invalid_argument("it lists no sections");
  file.sections = std::move(listed.sections);
  file.placements = std::move(listed.placements);
  for (const Section& section : file.sections) {
    if (section.series >= std::ssize(file.series))
      throw std::invalid_argument(std::to_string(section.series) + " is out of range");
  }
  return file;
}

}  // namespace

std::string to_json(const PlacementFile& file, const fs::path& folder) {
  std::string text;
  write_json(file, folder, [&](std::string_view piece) { text += piece; });
  return text;
}

void write_json(const PlacementFile& file, const fs::path& folder,
                const std::function<void(std::string_view)>& write) {
  const fs::path base = fs::weakly_canonical(fs::absolute(folder));
  Json head{{"format", kFormat},
            {"version", kVersion},
            {"jetmatch", version()},
            {"atlas", {{"name", file.atlas_name}, {"hash", file.atlas_hash}}},
            {"plane", name_of(file.options.plane)},
            {"settings", json_of(file.options)},
            {"series", Json::array()},
            {"summary", file.summary},
            {"hashes", file.hashes}};
  put_path(head["atlas"], file.atlas_folder, base);
  for (const SeriesFit& fit : file.series) {
    Json& series = head["series"].emplace_back(
        Json{{"spacing_um", fit.spacing_um ? Json(*fit.spacing_um) : Json()}});
    if (fit.tilt)
      series.update({{"tilt_ml_deg", fit.tilt->ml_deg}, {"tilt_dv_deg", fit.tilt->dv_deg}});
  }
  // One line for each section, made and dropped in turn: as one tree they take ten times the room.
  std::string text = dumped(head, 1);
  text.resize(text.rfind('\n'));
  write(text += ",\n \"sections\": [");
  for (std::size_t i = 0; i < file.sections.size(); ++i) {
    Json json = json_of(file.sections[i], file.placements[i], base);
    json["picture"] = file.exports[i].picture;
    json["slide_picture"] = file.exports[i].slide_picture;
    json["quicknii_nr"] = file.exports[i].nr;
    write((i == 0 ? "\n  " : ",\n  ") + dumped(json));
  }
  write("\n ]\n}\n");
}

PlacementFile read_placement_file(const fs::path& path) {
  const fs::path folder = path.parent_path();
  PlacementFile file;
  read_our_json(path, kFormat, kVersion, "Run jetmatch place again.",
                [&](const Json& json) { file = placement_file_in(json, folder, std::move(file)); },
                {"sections", [&](const Json& entry) { add_section(entry, folder, file); }});
  return file;
}

}  // namespace jetmatch
