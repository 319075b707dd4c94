#include "jetmatch/io/count_settings.h"

#include <nlohmann/json.hpp>

#include "jetmatch/io/section_json.h"
#include "jetmatch/io/text.h"

namespace jetmatch {
namespace {

using Json = nlohmann::ordered_json;

constexpr const char* kFormat = "jetmatch counting";
// Raise it also when the same settings come to give other cells.
constexpr int kVersion = 1;

const char* background_of(bool bright_field) { return bright_field ? "bright" : "dark"; }

}  // namespace

std::string to_json(const CountSettings& settings) {
  Json json{{"format", kFormat},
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
  const auto read = [&](const nlohmann::json& json) {
    for (const auto& each : json.at("detect")) {
      const bool in_microns = each.contains("diameter_um");
      settings.detected.push_back(
          {each.at("channel"),
           each.at("class"),
           each.at("background") == "bright",
           in_microns,
           {each.at(in_microns ? "diameter_um" : "diameter_px"), each.at("threshold")}});
    }
    for (const auto& each : json.at("measure")) {
      settings.measured.push_back(
          {each.at("channel"), each.at("background") == "bright", each.at("threshold")});
    }
  };
  read_our_json(path, kFormat, kVersion, "Count the cells again.", read);
  return settings;
}

}  // namespace jetmatch
