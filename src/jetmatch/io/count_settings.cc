#include "jetmatch/io/count_settings.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "jetmatch/io/atomic_file.h"
#include "jetmatch/io/text.h"

namespace jetmatch {
namespace {

using Json = nlohmann::ordered_json;

// Raise it also when the same settings come to give other cells.
constexpr int kVersion = 1;

const char* background_of(bool bright_field) { return bright_field ? "bright" : "dark"; }

}  // namespace

std::string to_json(const CountSettings& settings) {
  Json json{{"format", "jetmatch counting"},
            {"version", kVersion},
            {"detect", Json::array()},
            {"measure", Json::array()}};
  for (const CellChannel& each : settings.detected) {
    json["detect"].push_back(
        {{"channel", valid_utf8(each.channel)},
         {"class", valid_utf8(each.name)},
         {"background", background_of(each.bright_field)},
         {each.in_microns ? "diameter_um" : "diameter_px", each.settings.diameter},
         {"threshold", each.settings.threshold}});
  }
  for (const MeasuredChannel& each : settings.measured) {
    json["measure"].push_back({{"channel", valid_utf8(each.channel)},
                               {"background", background_of(each.bright_field)},
                               {"threshold", each.threshold}});
  }
  return json.dump(2) + "\n";
}

CountSettings read_count_settings(const std::filesystem::path& path) {
  CountSettings settings;
  if (!std::filesystem::exists(path)) return settings;
  try {
    const Json json = Json::parse(read_file(path));
    if (json.at("version").get<int>() > kVersion) {
      throw std::runtime_error(
          fmt::format("{} was written by a newer jetmatch. Upgrade to read it.", path.string()));
    }
    for (const Json& each : json.at("detect")) {
      const bool in_microns = each.contains("diameter_um");
      settings.detected.push_back(
          {each.at("channel"),
           each.at("class"),
           each.at("background") == "bright",
           in_microns,
           {each.at(in_microns ? "diameter_um" : "diameter_px"), each.at("threshold")}});
    }
    for (const Json& each : json.at("measure")) {
      settings.measured.push_back(
          {each.at("channel"), each.at("background") == "bright", each.at("threshold")});
    }
  } catch (const Json::exception&) {
    throw std::runtime_error(
        fmt::format("{} is damaged. Run `regions` again, with all its flags.", path.string()));
  }
  return settings;
}

}  // namespace jetmatch
