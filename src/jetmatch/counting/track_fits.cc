#include "jetmatch/counting/track_fits.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "jetmatch/counting/image_matcher.h"
#include "jetmatch/counting/locate.h"
#include "jetmatch/counting/stained_image.h"
#include "jetmatch/io/probe_files.h"
#include "jetmatch/io/text.h"
#include "jetmatch/measure/clicked_track.h"
#include "jetmatch/measure/dye_ridges.h"
#include "jetmatch/measure/dye_tracks.h"
#include "jetmatch/measure/face_down.h"

namespace jetmatch {
namespace {

using Points = std::vector<TrackPoint>;

// A slip or two is usual. More suggest a second track under the same name.
constexpr double kUsualStrays = 0.2;

std::vector<const SurveyedImage*> image_of_each_section(const Survey& survey) {
  std::vector<const SurveyedImage*> images(survey.placed.sections.size());
  for (const SurveyedImage& image : survey.images) {
    for (const std::size_t section : image.sections) images[section] = &image;
  }
  return images;
}

void set_section(TrackPoint& p, const Survey& survey, const SurveyedImage& image,
                 std::size_t section) {
  const Placement& placement = survey.placed.placements[section];
  p.section = section;
  p.error_um =
      placement.error.at(survey.to_box(image, section)(p.pixel)).value_or(placement.depth_sd_um);
}

void complete(Track& track, const Survey& survey) {
  const Labels& labels = survey.placed.atlas->atlas.labels;
  track.runs = runs_along(track.line, track.length_um, labels);
  std::set<std::size_t> doubtful;
  for (const TrackPoint& p : track.points) {
    if (survey.placed.placements[p.section].status == Status::kCheck) doubtful.insert(p.section);
  }
  if (!doubtful.empty())
    track.doubt(fmt::format("it rests on {} to check", counted(doubtful.size(), "section")));
  const std::size_t all = track.points.size() + track.strays;
  if (static_cast<double>(track.strays) > kUsualStrays * static_cast<double>(all))
    track.doubt(fmt::format("its line leaves out {} of {} points", track.strays, all));
}

// Those with no name are numbered in order along the axis on which their entries differ most, from
// the front or from the animal's left.
void number(std::vector<Track>& tracks) {
  const auto unnamed = std::stable_partition(
      tracks.begin(), tracks.end(), [](const Track& track) { return !track.name.empty(); });
  if (unnamed == tracks.end()) return;
  const auto span = [&](int axis) {
    const auto [least, most] = std::ranges::minmax_element(
        unnamed, tracks.end(), {}, [&](const Track& track) { return track.entry()[axis]; });
    return most->entry()[axis] - least->entry()[axis];
  };
  const int axis = span(0) > span(2) ? 0 : 2;
  std::ranges::stable_sort(unnamed, tracks.end(), {},
                           [&](const Track& track) { return track.entry()[axis]; });
  for (int next = 1; auto& track : std::span(unnamed, tracks.end())) {
    while (std::ranges::count(tracks, std::to_string(next), &Track::name) > 0) ++next;
    track.name = std::to_string(next);
  }
}

struct SeriesDye {
  Points ridges;
  SectionPlanes planes;
};

std::vector<Track> tracks_in(SeriesDye dye, const PlacementFile& placed, Run& run) {
  const Atlas& atlas = placed.atlas->atlas;
  auto& [ridges, planes] = dye;
  std::vector<Track> tracks = find_dye_tracks(ridges, planes, atlas, run);
  const std::set<std::size_t> turned = mirrored_sections(tracks, ridges, planes, atlas.midline_um);
  if (turned.empty()) return tracks;
  for (TrackPoint& p : ridges) {
    if (turned.contains(p.section))
      p.point = across_midline(p.point, planes[p.section], atlas.midline_um);
  }
  tracks = find_dye_tracks(ridges, planes, atlas, run);
  for (Track& track : tracks) {
    std::vector<std::string> names;
    for (const std::size_t section : turned) {
      if (std::ranges::count(track.points, section, &TrackPoint::section) > 0)
        names.push_back(placed.sections[section].source.name);
    }
    if (names.empty()) continue;
    track.doubt(fmt::format(
        "its dye is in the other hemisphere on {}, so left and right were exchanged there",
        some_of(names)));
  }
  return tracks;
}

// Two series are two brains, so no track runs through both.
struct ClickGroup {
  std::string name;
  int series = 0;
  Points points;
};

}  // namespace

TrackFits fit_tracks(const Survey& survey, std::span<const TrackClick> clicks) {
  const std::vector<const SurveyedImage*> images = image_of_each_section(survey);
  std::map<std::size_t, SectionMap> maps;
  std::vector<ClickGroup> groups;
  for (const auto& [name, section, pixel] : clicks) {
    const int series = survey.placed.sections.at(section).series;
    auto group = std::ranges::find_if(groups, [&, key = folded(name)](const ClickGroup& each) {
      return folded(each.name) == key && each.series == series;
    });
    if (group == groups.end()) group = groups.insert(group, {name, series});
    const cv::Size size = images[section]->size;
    if (!survey.placed.placements[section].placed() ||
        !cv::Rect2d(0, 0, size.width + 1, size.height + 1).contains({pixel.x, pixel.y}))
      continue;
    if (!maps.contains(section)) maps.emplace(section, survey.map(*images[section], section));
    group->points.push_back({.point = maps.at(section).atlas_point(pixel), .pixel = pixel});
    set_section(group->points.back(), survey, *images[section], section);
  }
  TrackFits fits;
  for (const auto& [given, series, points] : groups) {
    const bool shared = !given.empty() && std::ranges::count(groups, given, &ClickGroup::name) > 1;
    const std::string name = shared ? fmt::format("{} (series {})", given, series + 1) : given;
    for (const Points& own : name.empty() ? split_by_line(points) : std::vector<Points>{points}) {
      if (std::optional<Track> track = track_through(own, survey.placed.atlas->atlas)) {
        track->name = name;
        complete(*track, survey);
        fits.tracks.push_back(*track);
        continue;
      }
      fits.failures.push_back(
          fmt::format("{} has {} on placed sections, and needs two apart on a line into the brain.",
                      name.empty() ? "the track" : "track " + name, counted(own.size(), "point")));
    }
  }
  number(fits.tracks);
  return fits;
}

std::vector<TrackClick> read_clicks(const std::filesystem::path& path, const Survey& survey,
                                    Run& run) {
  const LocatedTable located = locate(read_point_table(path), survey, index_of(survey), run);
  const UserTable& rows = located.table.rows;
  std::vector<std::size_t> naming;
  for (const char* heading : {"track", "probe", "shank"}) {
    const std::string word = heading;
    if (const auto column = rows.find({word, word + " name", word + " id", word + " number"}))
      naming.push_back(*column);
  }
  if (naming.empty() && located.table.class_column) naming = {*located.table.class_column};

  std::vector<TrackClick> clicks;
  std::map<Fate, std::size_t> lost;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const LocatedPoint& point = located.points[row];
    if (point.fate == Fate::kNotCell) continue;
    // A track is often a hole or a tear, so points on glass count.
    if (point.fate < Fate::kOffTissue || !point.pixel) {
      ++lost[point.fate];
      continue;
    }
    std::vector<std::string> parts;
    for (const std::size_t column : naming) parts.push_back(track_name(rows.text(row, column)));
    std::erase(parts, "");
    clicks.push_back({fmt::format("{}", fmt::join(parts, "_")), point.section, *point.pixel});
  }
  for (const auto& [fate, count] : lost) {
    run.warn(fmt::format("{}: left out {} ({}).", path.string(), counted(count, "point"),
                         reason_for(fate)));
  }
  if (clicks.empty())
    throw std::runtime_error(path.string() + " has no point on a placed section.");
  return clicks;
}

TrackFits find_tracks(const Survey& survey, const std::string& channel, Run& run) {
  const PlacementFile& placed = survey.placed;
  const std::vector<const SurveyedImage*> images = image_of_each_section(survey);
  const std::vector<StainedImage> stained = stained_images(survey);
  std::vector<std::optional<Points>> ridges(images.size());
  TrackFits fits{.failures = std::vector<std::string>(images.size())};
  run.for_each("Finding dye", images.size(), [&](std::size_t i) {
    if (!placed.placements[i].placed()) return;
    const auto failure = failure_of([&] {
      const StainedImage& image = image_with(i, stained);
      const Signal signal = image.stain(channel, false);
      image.close();
      ridges[i] = dye_ridges(signal.pixels, survey.map(*images[i], i));
      for (TrackPoint& p : *ridges[i]) set_section(p, survey, *images[i], i);
    });
    fits.failures[i] = failure.value_or("");
  });
  std::erase(fits.failures, "");
  fits.failures.erase(std::unique(fits.failures.begin(), fits.failures.end()), fits.failures.end());
  if (std::ranges::none_of(ridges, &std::optional<Points>::has_value))
    throw std::runtime_error(fits.failures.empty() ? "no section is placed." : fits.failures[0]);

  std::map<int, SeriesDye> by_series;
  for (std::size_t i = 0; i < images.size(); ++i) {
    if (!ridges[i]) continue;
    auto& [points, planes] = by_series[placed.sections[i].series];
    points.insert(points.end(), ridges[i]->begin(), ridges[i]->end());
    planes[i] = placed.placements[i].plane;
  }
  for (const auto& [series, dye] : by_series) {
    for (Track& track : tracks_in(dye, placed, run)) {
      complete(track, survey);
      fits.tracks.push_back(std::move(track));
    }
  }
  number(fits.tracks);
  return fits;
}

}  // namespace jetmatch
