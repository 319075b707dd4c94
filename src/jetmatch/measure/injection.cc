#include "jetmatch/measure/injection.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <opencv2/imgproc.hpp>

#include "jetmatch/base/statistics.h"

namespace jetmatch {
namespace {

// In squares. What is narrower is a fibre bundle, a vessel or the rim, and has no say in the peak.
constexpr int kLeastWidth = 5;
// A stain that covers more of the tissue was not injected.
constexpr double kMostShare = 0.15;
// A patch is a site of its own if it reaches this share of the peak, and this of the largest site.
constexpr double kLeastPeakShare = 0.75;
constexpr double kLeastSizeShare = 0.1;
// Sections nearer than this show the same depth.
constexpr double kSameDepthUm = 5;
// An injection leaves a trace on any section within this many of its radii. What leaves none is
// debris, of which so many rounds are wiped off.
constexpr double kTraceRadii = 4;
constexpr int kWipes = 8;

// What one section shows of a site.
struct Patch {
  std::size_t section = 0;
  double area = 0;
  double peak = 0;
  MicronPoint moment;
  std::map<Zone, double> areas;
  // In the squares of its deposit.
  cv::Rect box;

  [[nodiscard]] MicronPoint centre() const { return 1 / area * moment; }
  [[nodiscard]] double radius() const { return std::sqrt(area / std::numbers::pi); }
};

Image without_narrow_parts(const Image& signal) {
  Image wide;
  cv::morphologyEx(signal, wide, cv::MORPH_OPEN,
                   cv::getStructuringElement(cv::MORPH_ELLIPSE, {kLeastWidth, kLeastWidth}));
  return wide;
}

void add_patches(const InjectedSection& section, std::size_t index, double level,
                 std::vector<Patch>& patches) {
  const Image& signal = section.deposit.signal;
  const Affine2& to_image = section.deposit.to_image;
  cv::Mat1i ids;
  const std::size_t first = patches.size();
  patches.resize(first + cv::connectedComponents(signal > level, ids) - 1, {index});
  if (patches.size() == first) return;
  const SectionMap map = section.map();
  const double area = to_image.determinant() * std::pow(map.pixel_um(), 2);
  for (int y = 0; y < ids.rows; ++y) {
    for (int x = 0; x < ids.cols; ++x) {
      if (ids(y, x) == 0) continue;
      const PixelPoint p = to_image({x + 0.5, y + 0.5});
      Patch& patch = patches[first + ids(y, x) - 1];
      patch.box |= cv::Rect(x, y, 1, 1);
      patch.area += area;
      patch.peak = std::max<double>(patch.peak, signal(y, x));
      patch.moment = patch.moment + area * map.atlas_point(p);
      patch.areas[map.zone_at(p)] += area;
    }
  }
}

// A section stands for the tissue halfway to each neighbour, and at an end as far outwards. Zero if
// it has none.
double slab_of(std::span<const double> depths, std::size_t section) {
  double before = HUGE_VAL;
  double after = HUGE_VAL;
  int alike = 0;
  for (const double depth : depths) {
    const double gap = depth - depths[section];
    if (gap >= kSameDepthUm) after = std::min(after, gap);
    if (gap <= -kSameDepthUm) before = std::min(before, -gap);
    alike += std::abs(gap) < kSameDepthUm ? 1 : 0;
  }
  const double nearest = std::min(before, after);
  if (std::isinf(nearest)) return 0;
  return (std::isinf(before + after) ? nearest : (before + after) / 2) / alike;
}

MicronPoint normal_of(const Plane& plane) {
  const MicronPoint across = cross(plane.right, plane.down);
  return 1 / length(across) * across;
}

// The sections' depths along the first one's normal, on a line through `point`.
std::vector<double> depths_at(std::span<const InjectedSection> sections, MicronPoint point) {
  return measured(sections, [&](const InjectedSection& section) {
    return dot(section.plane(section.plane.project(point)) - point, normal_of(sections[0].plane));
  });
}

// Whether they overlap, seen along `normal`, and are no more than `depth` apart.
bool meet(const Patch& a, const Patch& b, MicronPoint normal, double depth) {
  const MicronPoint way = a.centre() - b.centre();
  const double deep = dot(way, normal);
  return length(way - deep * normal) < a.radius() + b.radius() &&
         std::abs(deep) <= depth + kSameDepthUm;
}

// For each patch, the first of its site.
std::vector<std::size_t> sites_of(std::span<const Patch> patches, std::span<const double> slabs,
                                  MicronPoint normal) {
  std::vector<std::size_t> site(patches.size());
  std::iota(site.begin(), site.end(), 0);
  for (std::size_t a = 0; a < patches.size(); ++a) {
    for (std::size_t b = 0; b < a; ++b) {
      if (!meet(patches[a], patches[b], normal, slabs[a] + slabs[b])) continue;
      const std::size_t low = std::min(site[a], site[b]);
      const std::size_t high = std::max(site[a], site[b]);
      std::ranges::replace(site, high, low);
    }
  }
  return site;
}

double peak_of(std::span<const InjectedSection> sections) {
  double peak = 0;
  for (const InjectedSection& section : sections)
    peak = std::max(peak, cv::norm(section.deposit.signal, cv::NORM_INF));
  return peak;
}

std::vector<Patch> patches_above(std::span<const InjectedSection> sections, double level) {
  std::vector<Patch> patches;
  for (std::size_t i = 0; i < sections.size(); ++i) add_patches(sections[i], i, level, patches);
  return patches;
}

// Returns whether the brightest patches had any.
bool wipe_debris(std::span<InjectedSection> sections, double threshold) {
  const double level = peak_of(sections) / 2;
  if (level <= threshold) return false;
  const std::vector<Patch> traces = patches_above(sections, std::max(threshold, level / 2));
  bool wiped = false;
  for (const Patch& patch : patches_above(sections, level)) {
    const double slab = slab_of(depths_at(sections, patch.centre()), patch.section);
    const auto is_trace = [&](const Patch& trace) {
      return trace.section != patch.section &&
             meet(patch, trace, normal_of(sections[0].plane), 2 * slab);
    };
    if (slab == 0 || slab > kTraceRadii * patch.radius() || std::ranges::any_of(traces, is_trace))
      continue;
    Image& signal = sections[patch.section].deposit.signal;
    signal = signal.clone();
    signal(patch.box) = 0;
    wiped = true;
  }
  return wiped;
}

}  // namespace

Deposit deposit_of(const Image& excess, const Affine2& to_image, const SectionMap& map) {
  cv::Mat1i zones(excess.size(), kNoZone);
  map.paint(zones, to_image);
  Image signal(cv::max(excess, 0));
  signal.setTo(0, zones == kNoZone);
  return {without_narrow_parts(signal), to_image, cv::countNonZero(zones)};
}

std::vector<InjectionSite> find_injections(std::vector<InjectedSection> sections,
                                           double threshold) {
  for (int round = 0; round < kWipes && wipe_debris(sections, threshold);) ++round;
  const double peak = peak_of(sections);
  if (peak / 2 <= threshold) return {};
  double covered = 0;
  double tissue = 0;
  for (const InjectedSection& section : sections) {
    covered += cv::countNonZero(section.deposit.signal > peak / 2);
    tissue += section.deposit.tissue_squares;
  }
  if (covered > kMostShare * tissue) return {};
  const std::vector<Patch> patches = patches_above(sections, peak / 2);

  const std::vector<double> slabs = measured(patches, [&](const Patch& patch) {
    return slab_of(depths_at(sections, patch.centre()), patch.section);
  });
  const bool has_depth = std::ranges::min(slabs) > 0;
  const std::vector<std::size_t> first_of = sites_of(patches, slabs, normal_of(sections[0].plane));

  std::vector<std::pair<double, InjectionSite>> found;
  for (std::size_t first = 0; first < patches.size(); ++first) {
    InjectionSite site;
    double size = 0;
    std::map<std::size_t, double> areas;
    for (std::size_t i = first; i < patches.size(); ++i) {
      if (first_of[i] != first) continue;
      const double depth = has_depth ? slabs[i] : 1;
      size += depth * patches[i].area;
      site.centre = site.centre + depth * patches[i].moment;
      site.peak = std::max(site.peak, patches[i].peak);
      site.largest_area_um2 =
          std::max(site.largest_area_um2, areas[patches[i].section] += patches[i].area);
      for (const auto& [zone, area] : patches[i].areas) site.shares[zone] += depth * area;
    }
    if (site.peak < kLeastPeakShare * peak) continue;
    site.centre = 1 / size * site.centre;
    site.sections = static_cast<int>(areas.size());
    if (has_depth) site.volume_um3 = size;
    for (auto& [zone, share] : site.shares) share /= size;
    found.emplace_back(size, std::move(site));
  }
  std::ranges::stable_sort(found, std::greater(), [](const auto& each) { return each.first; });
  std::vector<InjectionSite> sites;
  for (auto& [size, site] : found) {
    if (size >= kLeastSizeShare * found[0].first) sites.push_back(std::move(site));
  }
  return sites;
}

}  // namespace jetmatch
