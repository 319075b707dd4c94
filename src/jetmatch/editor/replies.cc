#include "jetmatch/editor/replies.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <opencv2/imgproc.hpp>

#include "jetmatch/counting/marked.h"
#include "jetmatch/io/hasher.h"
#include "jetmatch/io/marks_json.h"
#include "jetmatch/io/section_json.h"
#include "jetmatch/report/place/place_data.h"
#include "jetmatch/report/place/track_layer.h"
#include "jetmatch/results/brain_folder.h"
#include "jetmatch/results/summary.h"

namespace jetmatch {
namespace {

using Json = nlohmann::json;

constexpr std::string_view kControls =
#include "editor.html.inc"
    ;
constexpr std::string_view kStyle =
#include "editor.css.inc"
    ;
constexpr std::string_view kScript =
// clang-format off
#include "editor_link.js.inc"
#include "editor_tiles.js.inc"
#include "editor_channels.js.inc"
#include "editor_atlas.js.inc"
#include "editor_pose.js.inc"
#include "editor_cells.js.inc"
#include "editor_tracks.js.inc"
#include "editor_tools.js.inc"
#include "editor_keys.js.inc"
#include "editor.js.inc"
    // clang-format on
    ;

// Of the outlines: those of a fit may be zoomed into, and those of a preview must be quick.
constexpr int kOverlaySide = 900;
constexpr int kPreviewSide = 400;
constexpr int kAtlasSide = 640;
// The warp is smooth over this many pixels of the atlas's picture.
constexpr int kWarpStep = 4;
// The atlas's compressed density is about 1 on tissue, which this makes a light grey.
constexpr double kAtlasGain = 165;

const Placement& fit_of(const Desk::State& state, std::size_t index) {
  const Placement& placement = state.brain.placements[index];
  if (placement.placed()) return placement;
  throw std::invalid_argument(state.brain.sections[index].title() + " is not placed");
}

std::string setting_of(const Brain& brain) {
  return brain.atlas->hash + name_of(brain.options.plane);
}

}  // namespace

std::string id_of(const Section& section) {
  return Hasher()
      .add(section.source.name)
      .add(&section.box, sizeof section.box)
      .hex()
      .substr(0, 16);
}

std::string version_of(const Section& section, const Placement& placement) {
  Hasher hasher;
  hasher.add(&placement.plane, sizeof placement.plane).add(placement.note);
  for (const auto& [pixel, point] : section.landmarks) hasher.add(&pixel, sizeof pixel);
  for (const Contours* shape : {&section.damage, &section.restored}) {
    for (const auto& outline : *shape) hasher.add(std::to_string(outline.size()));
    const cv::Rect2d bounds = bounds_of(*shape);
    hasher.add(&bounds, sizeof bounds);
  }
  return hasher.add(name_of(placement.status)).hex().substr(0, 16);
}

std::size_t index_of(const Brain& brain, const std::string& id) {
  const auto found = std::ranges::find(brain.sections, id, id_of);
  if (found == brain.sections.end()) throw Conflict("that section is no longer in these results");
  return found - brain.sections.begin();
}

std::string page_of(Desk& desk) {
  const std::shared_ptr<const Desk::State> state = desk.state();
  const PlacementFile& brain = state->brain;
  const Atlas& atlas = brain.atlas->atlas;
  const std::string title = title_of(brain);
  Json data = data_of({title}, brain);
  data["news"] = news_of(desk, "", 0);
  data.erase("sections");
  const MicronPoint deeper = view_of(brain.options.plane).deeper;
  data["depths"] = {dot(atlas.brain.low, deeper), dot(atlas.brain.high, deeper)};
  data["tileSide"] = Pyramid::kTileSide;
  for (const Reference& reference : atlas.references) data["references"].push_back(reference.name);
  const PageText shared = place_page();
  const std::string body = std::string(shared.body).append(kControls);
  const std::string style = std::string(shared.style).append(kStyle);
  const std::string script = std::string(shared.script).append(kScript);
  return to_html({title + " · jetmatch", body, style, script, dumped(data)});
}

Json news_of(Desk& desk, const std::string& window, std::uint64_t known) {
  const std::shared_ptr<const Desk::State> state = desk.state();
  const PlacementFile& brain = state->brain;
  const Desk::Standing standing = desk.standing();
  Json news{{"revision", state->revision},
            {"setting", setting_of(brain)},
            {"published", standing.is_published},
            {"retired", standing.retired},
            {"trouble", standing.trouble},
            {"canUndo", desk.can_step(window, Direction::kBack)},
            {"canRedo", desk.can_step(window, Direction::kForward)}};
  if (known == state->revision) return news;
  news["summary"] = summary_of(brain);
  for (std::size_t i = 0; i < brain.sections.size(); ++i) {
    const Section& section = brain.sections[i];
    Json json = summary_of(section, brain.placements[i], brain.options.plane, brain.atlas->atlas);
    json["id"] = id_of(section);
    json["version"] = version_of(section, brain.placements[i]);
    news["sections"].push_back(std::move(json));
  }
  return news;
}

Json detail_of(const Desk::State& state, std::size_t index) {
  const Section& section = state.brain.sections[index];
  const Placement& placement = state.brain.placements[index];
  Json json = evidence_of(section, placement, state.brain.atlas->atlas, {kOverlaySide, false});
  json["version"] = version_of(section, placement);
  json["marks"] = json_of(state.brain.sections[parts_beside(state.brain, section).front()].marks);
  add_shading(json, "tissue", placement.tissue, section);
  return json;
}

Json preview_of(const Desk::State& state, std::size_t index, const Wish& wish) {
  const Placement& fit = fit_of(state, index);
  return json_of(overlay_of(state.brain.atlas->atlas, wished_plane(fit, wish, state.views()),
                            fit.mapping, state.brain.sections[index].box.size(), kPreviewSide));
}

Json tracks_of(const Desk::State& state) {
  const auto has_clicks = [](const Section& section) { return !section.marks.tracks.empty(); };
  TrackFits fits;
  if (std::ranges::any_of(state.brain.sections, has_clicks)) {
    const Survey survey = survey_of(state.brain);
    fits = fit_tracks(survey, marked_clicks(survey));
  }
  return {{"layer", Json::parse(layer_of(fits.tracks, state.brain))}, {"failures", fits.failures}};
}

Json tuning_of(Desk& desk, const Desk::State& state, std::size_t index,
               const std::string& channel) {
  const Survey survey = survey_of(state.brain);
  const CellSettings settings = desk.cells().settings(survey, channel, desk.run()).settings;
  const CellTuning tuned = tuning_of(state.brain, channel);
  const Plane& plane = fit_of(state, index).plane;
  return {{"diameter", settings.diameter},
          {"diameterPx", settings.diameter / length(plane.right)},
          {"threshold", settings.threshold},
          {"tuned", tuned.diameter_um || tuned.threshold}};
}

std::string atlas_picture(const Desk::State& state, std::size_t index, const Wish& wish,
                          std::size_t reference) {
  const Placement& fit = fit_of(state, index);
  const cv::Size box = state.brain.sections[index].box.size();
  const double scale = 1.0 * kAtlasSide / kWarpStep / std::max(box.width, box.height);
  const cv::Size nodes(cvCeil(box.width * scale), cvCeil(box.height * scale));
  const cv::Size size = nodes * kWarpStep;
  const Affine2 to_box =
      Affine2::scaling(1.0 * box.width / size.width, 1.0 * box.height / size.height);
  const std::vector<Image> flat =
      state.views().close_pictures(wished_plane(fit, wish, state.views()) * to_box, size);
  if (reference >= flat.size()) throw std::invalid_argument("the atlas has no such picture");
  // A copy, so that its tables go with it.
  const Mapping mapping = fit.mapping;
  cv::Mat2f positions(nodes);
  for (int y = 0; y < nodes.height; ++y) {
    for (int x = 0; x < nodes.width; ++x) {
      const PixelPoint p =
          to_box.inverse()(mapping(to_box(kWarpStep * PixelPoint{x + 0.5, y + 0.5})));
      positions(y, x) = cv::Vec2d(p.x - 0.5, p.y - 0.5);
    }
  }
  cv::resize(positions, positions, size);
  cv::Mat bent;
  cv::remap(flat[reference], bent, positions, {}, cv::INTER_LINEAR);
  bent.convertTo(bent, CV_8U, kAtlasGain);
  return encode_jpeg(bent);
}

}  // namespace jetmatch
