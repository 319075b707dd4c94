#include "jetmatch/counting/review.h"

#include <map>
#include <tuple>

#include "jetmatch/report/place/place_report.h"

#include "jetmatch/results/brain_folder.h"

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

}  // namespace

void write_report(const RegionsResult& result, const std::filesystem::path& path) {
  const Survey& survey = result.survey;
  PlaceReport report{title_of(survey.placed), survey.folder, survey.ours};
  if (!result.tables.empty()) {
    for (const PointClass& c : result.classes)
      report.classes.push_back(c.name.empty() ? "points" : c.name);
    report.counts = counts_of(result);
    report.points = points_of(result);
  }
  write_place_report(report, survey.placed, path);
}

}  // namespace jetmatch
