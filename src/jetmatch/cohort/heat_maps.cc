#include "jetmatch/cohort/heat_maps.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>

#include "jetmatch/base/statistics.h"
#include "jetmatch/cohort/axis.h"

namespace jetmatch {
namespace {

constexpr int kPlatesAcross = 4;
constexpr double kMarginMm = 2;
constexpr double kTitleMm = 7;
constexpr double kCaptionMm = 5;
constexpr double kLegendMm = 16;
constexpr double kBarMm = 50;
constexpr int kBarSteps = 50;
constexpr Rgb kNoValue{205, 205, 205};
constexpr Ink kBorder{.stroke = Rgb{90, 90, 90}, .stroke_mm = 0.05};
constexpr Ink kDiscovery{.stroke = kBlack, .stroke_mm = 0.25};
// So that a few small regions do not take up the whole scale.
constexpr double kShareWithinScale = 0.97;
// More names than these would hide a plate.
constexpr std::size_t kMostNamed = 20;

// `share` runs from 0 to 1 in both.
Rgb viridis(double share) {
  static const cv::Mat3b kColours = [] {
    cv::Mat1b ramp(1, 256);
    for (int i = 0; i < ramp.cols; ++i) ramp(i) = static_cast<std::uint8_t>(i);
    cv::Mat3b colours;
    cv::applyColorMap(ramp, colours, cv::COLORMAP_VIRIDIS);
    return colours;
  }();
  const cv::Vec3b& bgr = kColours(cvRound(255 * share));
  return {bgr[2], bgr[1], bgr[0]};
}

Rgb blue_to_red(double share) {
  const Rgb end = share < 0.5 ? Rgb{33, 102, 172} : Rgb{202, 40, 40};
  Rgb colour;
  for (std::size_t i = 0; i < colour.size(); ++i)
    colour[i] = cv::saturate_cast<std::uint8_t>(std::lerp(255.0, end[i], std::abs(2 * share - 1)));
  return colour;
}

struct Shade {
  double value = kUnknown;
  bool is_outlined = false;
  bool is_named = false;
};

struct HeatMap {
  std::string title;
  std::string label;
  Rgb (*palette)(double) = viridis;
  // Its place is set as it is drawn.
  ChartAxis scale;
  // By the zones of the plates.
  std::map<Zone, Shade> shades;

  void set(const GroupsResult& result, const CohortRow& row, Shade shade) {
    const auto region = static_cast<RegionIndex>(row.region + 1);
    shades[zone_of(region, row.side == 1)] = shade;
    if (result.sides.size() == 1) shades[zone_of(region, true)] = {shade.value, shade.is_outlined};
  }

  [[nodiscard]] Rgb colour_of(double value) const {
    if (std::isnan(value)) return kNoValue;
    return palette(std::clamp((value - scale.low) / (scale.high - scale.low), 0.0, 1.0));
  }
};

void draw_plate(SvgFigure& figure, const GroupsResult& result, const HeatMap& map,
                const AtlasPlate& plate, const Affine2& to_mm) {
  const auto name_of_zone = [&](Zone zone) {
    const std::size_t region = region_of(zone) - 1;
    return region < result.regions.size() ? result.regions[region].region.acronym : "other";
  };
  for (const auto& [zone, polygons] : plate.outlines) {
    const auto shade = map.shades.find(zone);
    const double value = shade == map.shades.end() ? kUnknown : shade->second.value;
    Ink ink = kBorder;
    ink.fill = map.colour_of(value);
    figure.polygons(polygons, to_mm, ink,
                    name_of_zone(zone) + (std::isnan(value) ? "" : fmt::format(": {:.3g}", value)));
  }
  for (const auto& [zone, shade] : map.shades) {
    if (shade.is_outlined && plate.outlines.contains(zone))
      figure.polygons(plate.outlines.at(zone), to_mm, kDiscovery, name_of_zone(zone));
  }
  for (const auto& [zone, shade] : map.shades) {
    if (!shade.is_named || !plate.outlines.contains(zone)) continue;
    figure.text(to_mm(plate.middles.at(zone)) + PixelPoint{0, 0.7}, name_of_zone(zone),
                {.size_pt = 5.5, .anchor = Lettering::Anchor::kMiddle, .bold = true});
  }
}

void draw_legend(SvgFigure& figure, HeatMap& map, PixelPoint corner) {
  ChartAxis& scale = map.scale;
  scale.start = corner + PixelPoint{0, 3};
  scale.end = scale.start + PixelPoint{kBarMm, 0};
  figure.begin_group("colour bar");
  for (int i = 0; i < kBarSteps; ++i) {
    // Each lies under the next, or seams would show between them.
    const double x = kBarMm * i / kBarSteps;
    figure.box({corner.x + x, corner.y, kBarMm - x, 3},
               {.fill = map.palette((i + 0.5) / kBarSteps)});
  }
  figure.box({corner.x, corner.y, kBarMm, 3}, {.stroke = kBlack});
  scale.draw(figure, map.label);
  figure.end_group();

  const auto key = [&](double x, const Ink& ink, std::string_view text) {
    figure.box({corner.x + kBarMm + x, corner.y, 3, 3}, ink);
    figure.text(corner + PixelPoint{kBarMm + x + 4, 2.4}, text);
  };
  key(8, {.fill = kNoValue}, "no value");
  if (map.palette == blue_to_red)
    key(27, kDiscovery, fmt::format("cautious q < {}", kDiscoveryRate));
}

std::string drawn(const GroupsResult& result, std::span<const AtlasPlate> plates, HeatMap map) {
  const Atlas& atlas = result.atlas->atlas;
  const MicronPoint extent = atlas.brain.high - atlas.brain.low;
  const auto count = static_cast<int>(plates.size());
  const int across = std::clamp(count, 2, kPlatesAcross);
  const int down = (count + across - 1) / across;
  const double pitch = kPageWidthMm / across;
  const double mm_per_um = (pitch - 2 * kMarginMm) / extent.ml;
  const double plate_height = extent.dv * mm_per_um + kCaptionMm + kMarginMm;
  const double foot = kTitleMm + down * plate_height;

  SvgFigure figure(kPageWidthMm, foot + kLegendMm, map.title);
  figure.text({kMarginMm, 4.5}, map.title, {.size_pt = 9, .bold = true});
  for (int i = 0; i < count; ++i) {
    const auto [line, column] = std::div(i, across);
    const PixelPoint corner{column * pitch + kMarginMm,
                            kTitleMm + line * plate_height + kCaptionMm};
    MicronPoint middle = atlas.centre();
    middle.ap = plates[i].ap_um;
    const std::optional<MicronPoint> from_bregma = atlas.from_bregma(middle);
    const std::string caption =
        from_bregma ? fmt::format("bregma {}{:.2f} mm", from_bregma->ap > 0 ? "−" : "+",
                                  std::abs(from_bregma->ap) / 1000)
                    : fmt::format("AP {:.2f} mm", middle.ap / 1000);
    figure.begin_group(caption);
    draw_plate(figure, result, map, plates[i],
               Affine2::translation(corner) * Affine2::scaling(mm_per_um, mm_per_um));
    const double width = pitch - 2 * kMarginMm;
    figure.text(corner + PixelPoint{width / 2, -1.2}, caption, kCentred);
    if (result.sides.size() > 1) {
      const bool is_left = result.sides[0] == "left";
      figure.text(corner + PixelPoint{0, 2}, is_left ? "left" : "ipsi");
      figure.text(corner + PixelPoint{width, 2}, is_left ? "right" : "contra", kFlushRight);
    }
    figure.end_group();
  }
  draw_legend(figure, map, {2 * kMarginMm + 4, foot + 3});
  figure.scale_bar({kPageWidthMm - 2 * kMarginMm, foot + 6}, pitch / 4, 1 / mm_per_um);
  return figure.svg();
}

// The scale's ends are round, and its label says so if some values lie beyond them.
void set_scale(HeatMap& map, double low, double high) {
  map.scale = {low, high, {0, 0}, {kBarMm, 0}};
  map.scale.round_out();
  const bool is_cut = std::ranges::any_of(map.shades, [&](const auto& entry) {
    return entry.second.value < map.scale.low || entry.second.value > map.scale.high;
  });
  if (is_cut) map.label += ", clipped";
}

}  // namespace

std::string mean_map(const GroupsResult& result, std::span<const AtlasPlate> plates,
                     std::size_t point_class, std::size_t group) {
  const std::string label = quantity_label(result, point_class);
  HeatMap map{fmt::format("{}: {}", result.groups[group], label), "mean of the animals"};
  std::vector<double> means;
  for (const CohortRow& row : result.rows) {
    if (row.point_class != point_class) continue;
    for (std::size_t each = 0; each < result.groups.size(); ++each) {
      const double mean = moments_of(values_of(result.amounts(row, each))).mean;
      if (!std::isnan(mean)) means.push_back(mean);
      if (each == group) map.set(result, row, {mean});
    }
  }
  // A signal that few regions have is all that there is to see.
  const double high = quantile_of(means, 1);
  const double usual = quantile_of(means, kShareWithinScale);
  set_scale(map, std::min(quantile_of(means, 0), 0.0), std::max(usual, high / 4));
  return drawn(result, plates, std::move(map));
}

std::string effect_map(const GroupsResult& result, std::span<const AtlasPlate> plates,
                       std::size_t point_class, std::size_t group_a, std::size_t group_b) {
  const std::string& a = result.groups[group_a];
  const std::string& b = result.groups[group_b];
  HeatMap map{fmt::format("{} against {}: {}", b, a, quantity_label(result, point_class)),
              "log₂ of the ratio of means", blue_to_red};
  std::vector<double> sizes;
  double reach = 1;
  std::size_t rank = 0;
  for (const RowTest& test : result.tests) {
    const CohortRow& row = result.rows[test.row];
    if (row.point_class != point_class || test.group_a != group_a || test.group_b != group_b)
      continue;
    const double effect = test.comparison.effect.value;
    map.set(result, row, {effect, test.is_discovery(), test.is_discovery() && rank++ < kMostNamed});
    if (!std::isfinite(effect)) continue;
    sizes.push_back(std::abs(effect));
    if (test.is_discovery()) reach = std::max(reach, std::abs(effect));
  }
  reach = std::max(reach, quantile_of(sizes, kShareWithinScale));
  set_scale(map, -reach, reach);
  return drawn(result, plates, std::move(map));
}

}  // namespace jetmatch
