#include "jetmatch/series/members.h"

#include <fmt/core.h>

#include <sstream>
#include <stdexcept>

#include "jetmatch/series/corrections.h"

namespace jetmatch {
namespace {

constexpr double kSteepestTiltDeg = 45;

std::string extent_of(const AtlasViews& views) {
  return fmt::format("{} has brain from {:.0f} to {:.0f} µm", views.atlas().name,
                     views.depths().first_um, views.depths().last_um);
}

std::optional<DepthRange> depth_range(const std::string& text, const AtlasViews& views) {
  if (text.empty()) return std::nullopt;
  std::istringstream stream(text);
  double a = 0;
  double b = 0;
  char colon = 0;
  if (!(stream >> a >> colon >> b) || colon != ':' || !(stream >> std::ws).eof()) {
    throw std::invalid_argument(fmt::format(
        "--depth-range is \"{}\"; it must be two depths in µm, such as 2000:6000", text));
  }
  const DepthRange range{std::max(std::min(a, b), views.depths().first_um),
                         std::min(std::max(a, b), views.depths().last_um)};
  // A range this thin was given in millimetres, or from bregma.
  if (range.last_um - range.first_um < views.unit_um() / 4) {
    throw std::invalid_argument(
        fmt::format("--depth-range {} leaves nothing to search: it is in µm from the atlas's "
                    "edge, and {}",
                    text, extent_of(views)));
  }
  return range;
}

std::optional<Hemisphere> hemisphere_named(const std::optional<std::string>& name) {
  if (!name) return std::nullopt;
  if (*name == "whole") return Hemisphere::kWhole;
  return *name == "left" ? Hemisphere::kLeft : Hemisphere::kRight;
}

// In the sagittal plane a side is a range of depths, and either face may be up.
void take_sagittal_side(std::optional<Hemisphere> side, const AtlasViews& views, Member& member) {
  if (!side || *side == Hemisphere::kWhole) return;
  member.side_source = SideSource::kUser;
  DepthRange range = member.known.depths.value_or(views.depths());
  const double midline_um = std::clamp(views.atlas().midline_um, range.first_um, range.last_um);
  (*side == Hemisphere::kLeft ? range.last_um : range.first_um) = midline_um;
  if (range.first_um == range.last_um) {
    throw std::invalid_argument("--depth-range lies in the other hemisphere than the one named");
  }
  member.known.depths = range;
}

void take_side(const Correction& correction, const PlaceOptions& options, Member& member) {
  const std::optional<Hemisphere> own = hemisphere_named(correction.hemisphere);
  Constraints& known = member.known;
  known.mirrored = correction.mirrored.value_or(options.mirror);
  member.face_is_given = correction.mirrored.has_value();
  if (!member.face_is_given) known.side = options.hemisphere;
  if (own && *own != Hemisphere::kWhole) known.side = own;
  if (!options.partial) known.extent = own;
  if (member.face_is_given || options.mirror) member.side_source = SideSource::kUser;
}

void check_plane(const Correction& correction, const AtlasViews& views) {
  if (const auto depth_um = correction.depth_um; depth_um && !views.depths().holds(*depth_um)) {
    throw std::invalid_argument(
        fmt::format("{}: depth_um is {:g}, but {}", correction.where, *depth_um, extent_of(views)));
  }
  if (correction.bregma_mm && !views.atlas().bregma) {
    throw std::invalid_argument(fmt::format("{}: bregma is not known in {}; give depth_um",
                                            correction.where, views.atlas().name));
  }
  if (const auto mm = correction.bregma_mm;
      mm && !views.depths().holds(depth_at_bregma(*mm, views))) {
    throw std::invalid_argument(fmt::format("{}: bregma_mm is {:g}, a depth of {:.0f} µm, but {}",
                                            correction.where, *mm, depth_at_bregma(*mm, views),
                                            extent_of(views)));
  }
  for (const auto& tilt : {correction.tilt_ml_deg, correction.tilt_dv_deg}) {
    if (std::abs(tilt.value_or(0)) <= kSteepestTiltDeg) continue;
    throw std::invalid_argument(fmt::format("{}: a tilt of {:g}° is over {:g}°; use --plane",
                                            correction.where, *tilt, kSteepestTiltDeg));
  }
}

}  // namespace

void check_options(const PlaceOptions& options, const AtlasViews& views) {
  if (options.independent && options.unordered) {
    throw std::invalid_argument("--independent and --unordered exclude each other");
  }
  if (const auto spacing = options.spacing_um) {
    if (!std::isfinite(*spacing) || *spacing == 0) {
      throw std::invalid_argument(
          fmt::format("--spacing is {}; it must be the µm per unit of section number", *spacing));
    }
  }
  if (options.mirror && options.plane == CuttingPlane::kSagittal) {
    throw std::invalid_argument(
        "--mirror has no meaning for sagittal sections, which may face either way; name their "
        "side with --hemisphere");
  }
  if (options.marked_side && options.plane == CuttingPlane::kSagittal) {
    throw std::invalid_argument(
        "--marked-side has no meaning for sagittal sections; name their side with --hemisphere");
  }
  if (options.marked_side && (options.mirror || options.hemisphere)) {
    throw std::invalid_argument(
        "--marked-side sets the face of each whole section, so it excludes --mirror and "
        "--hemisphere");
  }
  (void)depth_range(options.depth_range, views);
}

Member member_for(const Section& section, const Specimen& specimen, const PlaceOptions& options,
                  const AtlasViews& views) {
  const Correction& correction = section.correction;
  Member member{&specimen, section.nr, section.pixel_size_um};
  member.known.depths = depth_range(options.depth_range, views);
  if (options.plane == CuttingPlane::kSagittal) {
    const std::optional<Hemisphere> own = hemisphere_named(correction.hemisphere);
    member.known.mirrored = correction.mirrored;
    member.face_is_given = true;
    take_sagittal_side(own ? own : options.hemisphere, views, member);
  } else {
    take_side(correction, options, member);
  }
  check_plane(correction, views);
  member.stated = correction;
  return member;
}

}  // namespace jetmatch
