#include "jetmatch/counting/reports.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "jetmatch/counting/stained_image.h"
#include "jetmatch/io/text.h"
#include "jetmatch/report/place/track_layer.h"
#include "jetmatch/results/brain_folder.h"
#include "jetmatch/results/earlier_results.h"

namespace jetmatch {
namespace {

std::vector<ReportCount> counts_of(const RegionsResult& result) {
  std::map<std::tuple<RegionIndex, std::uint16_t, bool, int>, std::array<std::int64_t, 2>> sides;
  for (const ZoneTotal& total : result.totals) {
    if (total.own_count == 0) continue;
    sides[{region_of(total.zone), total.point_class, total.doubtful, total.series}]
         [is_right(total.zone)] = total.own_count;
  }
  std::vector<ReportCount> counts;
  for (const auto& [key, count] : sides) {
    const auto [region, point_class, doubtful, series] = key;
    counts.push_back({region, point_class, count[0], count[1], doubtful, series});
  }
  return counts;
}

std::vector<std::vector<ReportPoint>> points_of(const RegionsResult& result) {
  const Survey& survey = result.survey;
  std::vector<std::vector<ReportPoint>> points(survey.placed.sections.size());
  for (const LocatedTable& table : result.tables) {
    for (const LocatedPoint& point : table.points) {
      if (point.fate < Fate::kOffImage) continue;
      const PixelPoint p = survey.images[point.image].to_placed(*point.pixel);
      points[point.section].push_back({static_cast<float>(p.x), static_cast<float>(p.y),
                                       static_cast<std::uint16_t>(point.point_class),
                                       point.fate != Fate::kCounted});
    }
  }
  return points;
}

ReportSignal signal_in(const Survey& survey, const std::string& channel, std::string name,
                       bool bright_field) {
  const auto picture = [&survey, channel, bright_field, images = stained_images(survey)](
                           std::size_t section, int longest_side) {
    const StainedImage& stained = image_with(section, images);
    const SurveyedImage& image = stained.image();
    const cv::Rect frame =
        mapped_box(survey.placed.sections[section].frame(), image.to_placed.inverse());
    const Pyramid pixels = stained.stain(channel, bright_field).pixels;
    stained.close();
    return pixels.shrunk(frame & cv::Rect({}, image.size), longest_side);
  };
  return {std::move(name), picture};
}

std::vector<ReportSignal> signals_of(const RegionsResult& result) {
  std::vector<ReportSignal> signals;
  std::set<std::string> seen;
  for (const CellChannel& channel : result.settings.detected) {
    seen.insert({folded(channel.channel), folded(channel.name)});
    signals.push_back(
        signal_in(result.survey, channel.channel, channel.name, channel.bright_field));
  }
  for (const MeasuredChannel& channel : result.settings.measured) {
    if (!seen.insert(folded(channel.channel)).second) continue;
    signals.push_back(
        signal_in(result.survey, channel.channel, channel.channel, channel.bright_field));
  }
  return signals;
}

}  // namespace

void add_to_report(const TracksResult& result, OutputSet& output) {
  const Survey& survey = result.survey;
  std::vector<Track> tracks = result.tracks;
  for (const SurveyedImage& image : survey.images) {
    for (Track& track : tracks) {
      for (TrackPoint& p : track.points) {
        if (std::ranges::count(image.sections, p.section) > 0) p.pixel = image.to_placed(p.pixel);
      }
    }
  }
  const std::string& dye = result.options.channel;
  const std::string layer = layer_of(
      tracks, survey.placed, dye.empty() ? ReportSignal() : signal_in(survey, dye, dye, false));
  const std::string page =
      output.earlier().contains(kRegionsFileName) ? earlier_report(output) : "";
  if (layer_in(page)) return output.write(kReportFileName, with_layer(page, layer));
  write_place_report({.title = title_of(survey.placed),
                      .pictures = survey.folder,
                      .correctable = survey.ours,
                      .layer = layer},
                     survey.placed, output.stage(kReportFileName));
}

void write_report(const RegionsResult& result, const std::filesystem::path& path,
                  const std::string& layer) {
  const Survey& survey = result.survey;
  PlaceReport report{title_of(survey.placed), survey.folder, survey.ours};
  report.signals = signals_of(result);
  report.layer = layer;
  if (!result.tables.empty()) {
    for (const PointClass& c : result.classes)
      report.classes.push_back(c.name.empty() ? "points" : c.name);
    report.counts = counts_of(result);
    report.points = points_of(result);
  }
  write_place_report(report, survey.placed, path);
}

}  // namespace jetmatch
