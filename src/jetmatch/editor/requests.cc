#include "jetmatch/editor/requests.h"

#include <fmt/core.h>

#include <cmath>
#include <map>
#include <nlohmann/json.hpp>

#include "jetmatch/editor/replies.h"
#include "jetmatch/io/section_json.h"
#include "jetmatch/series/place_brain.h"

namespace jetmatch {
namespace {

using Json = nlohmann::json;

constexpr const char* kJson = "application/json";
constexpr const char* kJpeg = "image/jpeg";
constexpr std::size_t kMostPoints = 20'000;
constexpr double kFarthest = 100.0 * kMaxImageSide;
constexpr double kSteepestDeg = 45;
constexpr std::size_t kLongestName = 200;

PixelPoint point_in(const Json& json) {
  return {number_in(json.at(0), -kFarthest, kFarthest),
          number_in(json.at(1), -kFarthest, kFarthest)};
}

std::vector<PixelPoint> points_in(const Json& json) {
  if (!json.is_array() || json.empty() || json.size() > kMostPoints)
    throw std::invalid_argument(fmt::format("a stroke has 1 to {} points", kMostPoints));
  std::vector<PixelPoint> points;
  for (const Json& point : json) points.push_back(point_in(point));
  return points;
}

Wish wish_in(const Json& json) {
  const auto given = [&](const char* key, double most) {
    return json.contains(key) ? std::optional(number_in(json[key], -most, most)) : std::nullopt;
  };
  return {given("depth_um", 1e7), given("tilt_ml_deg", kSteepestDeg),
          given("tilt_dv_deg", kSteepestDeg), given("rotation_deg", 720)};
}

std::string window_in(const Json& json) {
  return json.at("window").get<std::string>().substr(0, kLongestName);
}

void paint(Workbench& bench, const Json& order) {
  static const std::map<std::string, Brush> kBrushes{
      {"damage", Brush::kDamage}, {"tissue", Brush::kTissue}, {"eraser", Brush::kEraser}};
  const auto brush = kBrushes.find(order.at("brush"));
  if (brush == kBrushes.end()) throw std::invalid_argument("there is no such brush");
  bench.paint(brush->second,
              {points_in(order.at("points")), number_in(order.at("radius"), 0, kMaxImageSide)});
}

void renumber(Workbench& bench, const Json& order) {
  std::vector<std::optional<int>> numbers;
  for (const Json& nr : order.at("numbers"))
    numbers.push_back(nr.is_null() ? std::nullopt : std::optional(whole_in(nr, 0, 999'999'999)));
  bench.renumber(numbers);
}

std::string name_in(const Json& json) {
  std::string name = json;
  if (name.empty() || name.size() > kLongestName)
    throw std::invalid_argument(fmt::format("a name has 1 to {} characters", kLongestName));
  return name;
}

void mark_cell(Workbench& bench, const Json& order) {
  bench.marking().cell(
      name_in(order.at("channel")), point_in(order.at("at")),
      order.contains("isCell") ? std::optional(order["isCell"].get<bool>()) : std::nullopt);
}

void tune(Workbench& bench, const Json& order) {
  const auto given = [&](const char* key) {
    return order.contains(key) ? std::optional(number_in(order[key], 1, 1e4)) : std::nullopt;
  };
  bench.marking().tune({name_in(order.at("channel")), given("diameter_um"), given("threshold")});
}

void click_track(Workbench& bench, const Json& order) {
  bench.marking().click(name_in(order.at("track")), point_in(order.at("at")), order.at("on"));
}

struct Action {
  // Whether it means something only for the very fit that its sender saw.
  bool needs_sight;
  void (*act)(Workbench&, const Json&);
};

const std::map<std::string, Action>& actions() {
  static const std::map<std::string, Action> kActions{
      {"accept", {true, [](Workbench& b, const Json& order) { b.accept(order.at("on")); }}},
      {"exclude", {false, [](Workbench& b, const Json& order) { b.exclude(order.at("on")); }}},
      {"hold", {false, [](Workbench& b, const Json& order) { b.hold(wish_in(order)); }}},
      {"snap", {true, [](Workbench& b, const Json&) { b.snap(); }}},
      {"flip", {true, [](Workbench& b, const Json&) { b.flip(); }}},
      {"side", {false, [](Workbench& b, const Json& order) { b.set_side(order.at("side")); }}},
      {"again", {true, [](Workbench& b, const Json&) { b.start_again(); }}},
      {"pin",
       {true,
        [](Workbench& b, const Json& order) {
          b.pin(point_in(order.at("from")), point_in(order.at("to")));
        }}},
      {"move pin",
       {true,
        [](Workbench& b, const Json& order) {
          b.move_pin(whole_in(order.at("landmark"), 0, INT32_MAX),
                     order.contains("to") ? std::optional(point_in(order["to"])) : std::nullopt);
        }}},
      {"paint", {false, paint}},
      {"divide",
       {false,
        [](Workbench& b, const Json& order) {
          b.divide(points_in(order.at("loop")), order.at("onlyThis"));
        }}},
      {"renumber", {false, renumber}},
      {"cell", {false, mark_cell}},
      {"tune", {false, tune}},
      {"track", {false, click_track}}};
  return kActions;
}

std::vector<Lamp> lamps_in(const Json& json) {
  if (json.size() > kMaxChannels) throw std::invalid_argument("those are too many channels");
  std::vector<Lamp> lamps;
  for (const Json& lamp : json) {
    const auto part = [&](int i) {
      return static_cast<std::uint8_t>(whole_in(lamp.at(1).at(i), 0, 255));
    };
    lamps.push_back({whole_in(lamp.at(0), 0, kMaxChannels),
                     {part(0), part(1), part(2)},
                     lamp.at(2),
                     lamp.at(3)});
  }
  return lamps;
}

Json json_of(const std::vector<ScanChannel>& channels) {
  Json json = Json::array();
  for (const ScanChannel& channel : channels) {
    json.push_back({{"name", channel.name},
                    {"anatomy", channel.is_anatomy},
                    {"primary", channel.is_primary},
                    {"low", channel.low},
                    {"high", channel.high},

                    {"fullScale", channel.full_scale}});
  }
  return json;
}

Json cells_of(Desk& desk, const Desk::State& state, std::size_t index, const Json& question) {
  const auto at = [&](int i) {
    return whole_in(question.at("tile").at(i), 0, kMaxImageSide / Pyramid::kTileSide);
  };
  Json json = Json::array();
  for (const FoundCell& cell :
       desk.cells().cells(survey_of(state.brain), index, name_in(question.at("channel")),
                          {at(0), at(1)}, number_in(question.at("least"), 1, 1e4), desk.run())) {
    json.push_back({cell.centre.x, cell.centre.y, cell.diameter_px, cell.score});
  }
  return json;
}

Reply answer_about(Desk& desk, std::string_view name, const Json& question) {
  if (name == "news") {
    const auto known = static_cast<std::uint64_t>(number_in(question.at("revision"), 0, 1e15));
    return {kJson, dumped(news_of(desk, window_in(question), known))};
  }
  const std::shared_ptr<const Desk::State> state = desk.state();
  const std::size_t index = index_of(state->brain, question.at("section"));
  const Section& section = state->brain.sections[index];
  if (name == "detail") return {kJson, dumped(detail_of(*state, index))};
  if (name == "preview") return {kJson, dumped(preview_of(*state, index, wish_in(question)))};
  if (name == "atlas") {
    const int reference = whole_in(question.at("reference"), 0, INT32_MAX);
    return {kJpeg, atlas_picture(*state, index, wish_in(question), reference)};
  }
  if (name == "picture") return {kJpeg, state->brain.preview(section, Preview::Of::kSection).jpeg};
  if (name == "slide") return {kJpeg, state->brain.preview(section, Preview::Of::kSlide).jpeg};
  if (name == "tracks") return {kJson, dumped(tracks_of(*state))};
  if (section.box.empty()) throw std::invalid_argument(section.title() + " could not be read");
  if (name == "channels") return {kJson, dumped(json_of(desk.scans().channels(section)))};
  if (name == "stains") return {kJson, dumped(CellViews::channels(survey_of(state->brain), index))};
  if (name == "tuning")
    return {kJson, dumped(tuning_of(desk, *state, index, name_in(question.at("channel"))))};
  if (name == "cells") return {kJson, dumped(cells_of(desk, *state, index, question))};
  if (name == "prepare") {
    static_cast<void>(desk.scans().anatomy(section).overview(kSpecimenSide));
    return {kJson, "{}"};
  }
  if (name != "tile") throw std::invalid_argument("there is no such request");
  const auto at = [&](int i) { return whole_in(question.at("tile").at(i), 0, kMaxImageSide); };
  return {kJpeg,
          desk.scans().picture(section, {at(0), at(1), at(2)}, lamps_in(question.at("lamps")))};
}

// Returns the id of the section that was changed.
std::string carry_out(Desk& desk, const Json& order) {
  const std::string name = order.at("do");
  if (name == "undo" || name == "redo")
    return id_of(
        desk.step(window_in(order), name == "undo" ? Direction::kBack : Direction::kForward));
  const auto action = actions().find(name);
  if (action == actions().end()) throw std::invalid_argument("there is no such edit");
  const std::string id = order.at("section");
  const auto find = [&](const Brain& brain) {
    const std::size_t i = index_of(brain, id);
    if (!action->second.needs_sight ||
        order.at("seen").get<std::string>() == version_of(brain.sections[i], brain.placements[i])) {
      return i;
    }
    throw Conflict(brain.sections[i].title() +
                   " has just been changed elsewhere. Look at it again");
  };
  desk.change(window_in(order), find, [&](Workbench& bench) { action->second.act(bench, order); });
  return id;
}

Reply with_json(const std::string& text, const std::function<Reply(const Json&)>& reply) {
  try {
    return reply(Json::parse(text));
  } catch (const Json::exception& error) {
    throw std::invalid_argument(fmt::format("the request makes no sense ({})", error.what()));
  }
}

}  // namespace

Reply answer(Desk& desk, std::string_view name, const std::string& question) {
  if (name.empty()) return {"text/html; charset=utf-8", page_of(desk)};
  return with_json(question, [&](const Json& json) { return answer_about(desk, name, json); });
}

Reply obey(Desk& desk, const std::string& order) {
  return with_json(order, [&](const Json& json) {
    const std::string id = carry_out(desk, json);
    Json news = news_of(desk, window_in(json), 0);
    news["changed"] = id;
    return Reply{kJson, dumped(news)};
  });
}

}  // namespace jetmatch
