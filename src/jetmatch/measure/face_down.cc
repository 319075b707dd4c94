#include "jetmatch/measure/face_down.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace jetmatch {
namespace {

// Dye is counted in stretches along a track. A speck covers fewer than the least.
constexpr double kStretchUm = 50;
constexpr std::size_t kLeastStretches = 5;
constexpr std::size_t kLeastLead = 3;
// A track's end may be among what is missing.
constexpr double kBeyondTipUm = 1000;
// Nearer to the surface, the rim is on both sides.
constexpr double kBelowSurfaceUm = 200;

// By section: the tracks and stretches that have dye.
using Stretches = std::map<std::size_t, std::set<std::pair<std::size_t, double>>>;

std::size_t first_near(MicronPoint p, std::span<const Track> tracks) {
  const auto is_near = [&](const Track& track) {
    return track.line.distance(p) < kDyeReachUm &&
           track.line.along(p) < track.length_um + kBeyondTipUm;
  };
  return std::ranges::find_if(tracks, is_near) - tracks.begin();
}

}  // namespace

MicronPoint across_midline(MicronPoint p, const Plane& plane, double midline_um) {
  return plane(plane.project({p.ap, p.dv, 2 * midline_um - p.ml}));
}

std::set<std::size_t> mirrored_sections(std::span<const Track> tracks,
                                        std::span<const TrackPoint> ridges,
                                        const SectionPlanes& planes, double midline_um) {
  Stretches own;
  Stretches opposite;
  // Sections, and the tracks on them that may be nothing but another's mirror image.
  std::set<std::pair<std::size_t, std::size_t>> images;
  for (const TrackPoint& p : ridges) {
    const auto count = [&](Stretches& stretches, std::size_t track, MicronPoint point) {
      const double um = tracks[track].line.along(point);
      if (um > kBelowSurfaceUm) stretches[p.section].emplace(track, std::floor(um / kStretchUm));
    };
    const Plane& plane = planes.at(p.section);
    const MicronPoint image = across_midline(p.point, plane, midline_um);
    const std::size_t owner = first_near(p.point, tracks);
    const std::size_t other = first_near(image, tracks);
    if (other < owner) {
      // The dye may be a lesser track's own, unless the greater is due on this very section.
      const TrackLine& line = tracks[other].line;
      if (owner < tracks.size() && !is_shown(line.at(line.along(image)), plane)) continue;
      count(opposite, other, image);
      images.emplace(p.section, owner);
    } else if (owner < tracks.size()) {
      count(own, owner, p.point);
    }
  }
  std::set<std::size_t> sections;
  for (const auto& [section, stretches] : opposite) {
    const std::size_t in_place =
        std::ranges::count_if(own[section], [&, i = section](auto stretch) {
          return !images.contains({i, stretch.first});
        });
    if (stretches.size() >= std::max(kLeastStretches, kLeastLead * in_place))
      sections.insert(section);
  }
  return sections;
}

}  // namespace jetmatch
