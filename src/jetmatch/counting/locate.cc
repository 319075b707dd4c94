#include "jetmatch/counting/locate.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "jetmatch/atlas/border.h"
#include "jetmatch/counting/frames.h"
#include "jetmatch/counting/image_matcher.h"
#include "jetmatch/io/text.h"

namespace jetmatch {
namespace {

// Another frame is the better one if it puts this much more of the table on the tissue.
constexpr double kTellingShare = 0.1;
// So many points show whether they were measured on an image: not if none is on its tissue, or if
// this share lies beyond its edge.
constexpr std::size_t kTellingPoints = 10;
constexpr double kMostOffImage = 0.05;
constexpr std::size_t kNamesShown = 5;
// Borders are sought this far, whichever is more: several times the usual error of a warp.
constexpr double kBorderReachUm = 250;
constexpr double kBorderReachVoxels = 10;
constexpr std::size_t kPointsPerTask = 8192;

using Rows = std::vector<std::uint32_t>;

bool is_on_tissue(const LocatedPoint& point) { return point.fate > Fate::kOffTissue; }

void locate_on(const Survey& survey, const SurveyedImage& image, const Rows& rows,
               std::vector<LocatedPoint>& points) {
  for (const std::size_t section : image.sections) {
    const bool placed = survey.placed.placements[section].placed();
    const auto map = placed ? std::optional(survey.map(image, section)) : std::nullopt;
    const cv::Rect2d box({}, survey.placed.sections[section].box.size());
    for (const std::uint32_t row : rows) {
      LocatedPoint& point = points[row];
      if (!point.pixel || point.fate > Fate::kOffTissue) continue;
      const PixelPoint p = *point.pixel;
      const bool on_tissue = placed && (map->on_tissue(p) || map->is_damaged(p));
      // Off the tissue, a point on a slide goes with the box that holds it.
      if (!on_tissue && section != image.sections[0]) {
        const PixelPoint in_box = survey.to_box(image, section)(p);
        if (!box.contains({in_box.x, in_box.y})) continue;
      }
      point.section = static_cast<std::uint32_t>(section);
      if (!placed) {
        point.fate = Fate::kNotPlaced;
      } else if (p.x < 0 || p.y < 0 || p.x > image.size.width || p.y > image.size.height) {
        point.fate = Fate::kOffImage;
      } else {
        point.point = map->atlas_point(p);
        point.zone = map->zone_at(p);
        point.fate = point.zone != kNoZone ? Fate::kCounted
                                           : (on_tissue ? Fate::kUnlabelled : Fate::kOffTissue);
        if (map->is_damaged(p)) point.fate = Fate::kDamaged;
      }
    }
  }
}

class Locator {
 public:
  Locator(const PointTable& table, const Survey& survey, Run& run)
      : table_(table),
        survey_(survey),
        run_(run),
        rows_(survey.images.size()),
        matches_(table.rows.size()) {}

  void put(std::size_t row, const ImageMatch& match) {
    rows_[match.image].push_back(static_cast<std::uint32_t>(row));
    matches_[row] = &match;
  }

  // Takes the likeliest frame, unless the tissue clearly speaks for another.
  void locate(LocatedTable& result) const {
    std::vector<std::size_t> used;
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      if (!rows_[i].empty()) used.push_back(i);
    }
    const std::vector<TableFrame> frames = frames_of(table_, survey_, used);
    const auto on_tissue = [](const auto& points) {
      return static_cast<double>(std::ranges::count_if(points, is_on_tissue));
    };
    const TableFrame* best = frames.data();
    result.points = locate_in(*best, used);
    for (const TableFrame& frame : std::span(frames).subspan(1)) {
      std::vector<LocatedPoint> points = locate_in(frame, used);
      if (on_tissue(points) <=
          on_tissue(result.points) + kTellingShare * static_cast<double>(points.size()))
        continue;
      result.points = std::move(points);
      best = &frame;
    }
    if (!best->plausible) {
      throw std::runtime_error(fmt::format(
          "{} does not say whether X and Y are pixels or µm, and they do not seem to be in the "
          "images' own unit. Rename the columns \"X px\" and \"Y px\", or \"X µm\" and \"Y µm\".",
          table_.path.string()));
    }
    if (best != frames.data()) {
      result.note = fmt::format("The positions in {} fit the tissue {}, and are read so.",
                                table_.path.filename().string(), best->name);
    }
  }

  // Takes back the points of images that they do not fit, and returns why for each.
  [[nodiscard]] std::vector<std::string> refuse_misfits(std::vector<LocatedPoint>& points) const {
    std::vector<std::string> reasons;
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      const auto count = [&](Fate least, Fate most) -> std::size_t {
        return std::ranges::count_if(rows_[i], [&](auto row) {
          return points[row].fate >= least && points[row].fate <= most;
        });
      };
      const std::size_t all = count(Fate::kOffImage, Fate::kCounted);
      const std::size_t beyond = count(Fate::kOffImage, Fate::kOffImage);
      const bool spills =
          beyond > 1 && static_cast<double>(beyond) > kMostOffImage * static_cast<double>(all);
      if (all < kTellingPoints || !(spills || count(Fate::kDamaged, Fate::kCounted) == 0)) continue;
      const SurveyedImage& image = survey_.images[i];
      reasons.push_back(
          fmt::format("{}: {} of its {} points on {} lie outside {}, so none is counted. Check "
                      "their unit, and that they "
                      "were measured on this image at {} x {} pixels.",
                      table_.path.string(), spills ? beyond : all, all, image.source.name,
                      spills ? "the image" : "the tissue", image.size.width, image.size.height));
      for (const std::uint32_t row : rows_[i]) points[row].fate = Fate::kMisfit;
    }
    return reasons;
  }

 private:
  [[nodiscard]] std::optional<PixelPoint> pixel_of(std::size_t row, cv::Size size,
                                                   const Affine2& to_pixels) const {
    const std::optional<PixelPoint> position = table_.position(row);
    if (!position) return std::nullopt;
    if (table_.unit_um || !table_.width_column || !table_.height_column || size.empty())
      return matches_[row]->to_image(to_pixels(*position));
    const auto stretch = [&](int side, std::size_t column) {
      const double theirs = table_.rows.number(row, column).value_or(side);
      if (theirs > 0) return side / theirs;
      throw std::runtime_error(table_.rows.where(row) + ": the image's size must be positive.");
    };
    return PixelPoint{position->x * stretch(size.width, *table_.width_column),
                      position->y * stretch(size.height, *table_.height_column)};
  }

  [[nodiscard]] std::vector<LocatedPoint> locate_in(const TableFrame& frame,
                                                    std::span<const std::size_t> used) const {
    std::vector<LocatedPoint> points(table_.rows.size());
    for (std::size_t row = 0; row < points.size(); ++row) {
      if (!table_.is_cell[row]) points[row].fate = Fate::kNotCell;
    }
    for (const std::size_t i : used) {
      // In order, so that a bad number is reported alike on any number of threads.
      for (const std::uint32_t row : rows_[i]) {
        points[row] = {Fate::kNoPosition, static_cast<std::uint32_t>(i),
                       pixel_of(row, survey_.images[i].size, frame.to_pixels[i])};
      }
    }
    run_.for_each("Locating points", used.size(), [&](std::size_t i) {
      locate_on(survey_, survey_.images[used[i]], rows_[used[i]], points);
    });
    return points;
  }

  const PointTable& table_;
  const Survey& survey_;
  Run& run_;
  std::vector<Rows> rows_;
  std::vector<const ImageMatch*> matches_;
};

void add_margins(const Survey& survey, std::span<LocatedPoint> points, Run& run) {
  const Labels& labels = survey.placed.atlas->atlas.labels;
  const MicronPoint voxel = labels.grid.voxel_um;
  const double reach =
      std::max(kBorderReachUm, kBorderReachVoxels * std::min({voxel.ap, voxel.dv, voxel.ml}));
  run.for_each((points.size() + kPointsPerTask - 1) / kPointsPerTask, [&](std::size_t task) {
    const std::span rest = points.subspan(task * kPointsPerTask);
    for (LocatedPoint& point : rest.first(std::min(kPointsPerTask, rest.size()))) {
      if (point.fate < Fate::kOffTissue || !point.pixel) continue;
      const Affine2 to_box = survey.to_box(survey.images[point.image], point.section);
      point.error_um = survey.placed.placements[point.section].error.at(to_box(*point.pixel));
      if (point.fate == Fate::kCounted)
        point.border_um = static_cast<float>(distance_to_border(labels, point.point, reach));
    }
  });
}

std::string doubts_of(const std::map<std::string, std::string>& unmatched) {
  std::vector<std::string> doubts;
  for (const auto& [name, doubt] : unmatched) {
    if (doubts.size() < kNamesShown) doubts.push_back(fmt::format("\"{}\" {}", name, doubt));
  }
  return fmt::format("{}{}", fmt::join(doubts, "; "),
                     doubts.size() < unmatched.size()
                         ? fmt::format("; and {} more", unmatched.size() - doubts.size())
                         : "");
}

// Points on sections or areas that were left out are not lost, and rows with no position say that
// there are none.
void refuse_if_all_are_lost(const PointTable& table, std::span<const LocatedPoint> points,
                            const std::string& doubts) {
  std::map<Fate, std::size_t> fates;
  for (const LocatedPoint& point : points) ++fates[point.fate];
  const bool says_none = fates.size() == 1 && fates.contains(Fate::kNoPosition);
  if (points.empty() || says_none || fates.contains(Fate::kCounted) ||
      fates.contains(Fate::kDamaged) || fates.contains(Fate::kNotPlaced))
    return;
  fates.erase(Fate::kNoPosition);
  std::vector<std::string> reasons;
  for (const auto& [fate, count] : fates)
    reasons.push_back(fmt::format("{}: {}", reason_for(fate), count));
  const char* advice = "Check their unit, and that they were measured on these images.";
  if (fates.size() == 1 && fates.contains(Fate::kNotCell))
    advice = "Export the cells or detections, and not the annotations.";
  throw std::runtime_error(fmt::format("none of the points in {} is in a region ({}). {}",
                                       table.path.string(), fmt::join(reasons, "; "),
                                       doubts.empty() ? advice : doubts + "."));
}

}  // namespace

std::string_view reason_for(Fate fate) {
  constexpr std::array kReasons{"not a cell",
                                "no image of this name",
                                "no position",
                                "does not fit the image",
                                "section not placed",
                                "outside the image",
                                "outside the tissue",
                                "marked as damaged",
                                "outside the atlas's regions",
                                ""};
  return kReasons[static_cast<std::size_t>(fate)];
}

LocatedTable locate(const FoundPoints& found, const Survey& survey, Run& run) {
  LocatedTable result{.table = parse_point_table(found.csv, found.name),
                      .covers = std::vector<bool>(survey.placed.sections.size()),
                      .found_here = true,
                      .sought = found.classes};
  std::vector<Rows> rows(survey.images.size());
  for (std::uint32_t row = 0; row < found.images.size(); ++row) {
    result.points.push_back({Fate::kNoPosition, found.images[row], result.table.position(row)});
    rows[found.images[row]].push_back(row);
  }
  run.for_each("Locating points", rows.size(), [&](std::size_t i) {
    if (!rows[i].empty()) locate_on(survey, survey.images[i], rows[i], result.points);
  });
  add_margins(survey, result.points, run);
  for (const std::size_t image : found.examined) {
    for (const std::size_t section : survey.images[image].sections) result.covers[section] = true;
  }
  return result;
}

LocatedTable locate(PointTable table, const Survey& survey, const ImageIndex& index, Run& run) {
  LocatedTable result{std::move(table)};
  ImageMatcher matcher(survey, index, result.table);
  Locator locator(result.table, survey, run);
  for (std::size_t row = 0; row < result.table.rows.size(); ++row) {
    if (!result.table.is_cell[row]) continue;
    if (const ImageMatch* match = matcher.image_of(row)) locator.put(row, *match);
  }
  locator.locate(result);
  std::vector<LocatedPoint>& points = result.points;
  const std::string doubts = doubts_of(matcher.unmatched());
  refuse_if_all_are_lost(result.table, points, doubts);
  const std::vector<std::string> misfits = locator.refuse_misfits(points);
  if (!misfits.empty() && std::ranges::none_of(points, is_on_tissue))
    throw std::runtime_error(misfits[0]);
  for (const std::string& misfit : misfits) run.warn(misfit);
  if (!doubts.empty()) {
    run.warn(fmt::format("{} has {} that no single image of the series matches: {}",
                         result.table.path.string(), counted(matcher.unmatched().size(), "name"),
                         doubts));
  }
  add_margins(survey, points, run);
  result.misfits = misfits.size();
  result.only_image = matcher.only_image();

  std::vector<bool>& covers = result.covers = std::vector<bool>(survey.placed.sections.size());
  const auto cover_image = [&](std::size_t image) {
    for (const std::size_t section : survey.images[image].sections) covers[section] = true;
  };
  if (points.empty() && matcher.only_image()) cover_image(*matcher.only_image());
  for (const LocatedPoint& point : points) {
    if (point.fate == Fate::kNoPosition) cover_image(point.image);
    if (point.fate < Fate::kNotPlaced) continue;
    // Dust between the sections of a slide does not show that any of them was counted.
    const bool alone = survey.images[point.image].sections.size() == 1;
    if (alone || point.fate > Fate::kOffTissue) covers[point.section] = true;
  }
  return result;
}

}  // namespace jetmatch
