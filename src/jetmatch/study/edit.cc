#include "jetmatch/study/edit.h"

#include <algorithm>

#include "jetmatch/study/section_facts.h"

namespace jetmatch {
namespace {

bool has_digest(const Section& section, const std::string& digest) {
  return !digest.empty() &&
         (section.scan.digest == digest ||
          std::ranges::count(section.channel_files, digest, &ChannelFile::digest) > 0);
}

// Whether the options now put a section on the other side than they did.
bool changes_side(const Section& section, const Placement& fit, const PlaceOptions& then,
                  const PlaceOptions& now) {
  const Correction& said = section.correction;
  if (!fit.placed() || said.mirrored || said.hemisphere.value_or("whole") != "whole") return false;
  if (now.hemisphere && fit.hemisphere != Hemisphere::kWhole)
    return now.hemisphere != then.hemisphere && now.hemisphere != fit.hemisphere;
  if (now.marked_side) return then.marked_side && then.marked_side != now.marked_side;
  return now.mirror != then.mirror;
}

}  // namespace

bool Edit::says_anything() const {
  return std::ranges::any_of(sections, [](const Section& section) {
    return section.by_hand || section.correction.nr || !section.claim.empty() ||
           !section.marks.empty();
  });
}

const Section* Edit::section_with(const cv::Rect& box) const {
  const auto found = std::ranges::find(sections, box, &Section::box);
  return found == sections.end() ? nullptr : &*found;
}

std::vector<std::size_t> parts_beside(const Brain& brain, const Section& section) {
  std::vector<std::size_t> parts;
  for (std::size_t i = 0; i < brain.sections.size(); ++i) {
    if (brain.sections[i].source.name == section.source.name) parts.push_back(i);
  }
  std::ranges::sort(parts, {}, [&](std::size_t i) { return brain.sections[i].part; });
  return parts;
}

Edit edit_of(const Brain& brain, const Section& section) {
  const PlaceOptions& options = brain.options;
  Edit edit{brain.atlas->atlas.name,
            {.plane = options.plane,
             .hemisphere = options.hemisphere,
             .mirror = options.mirror,
             .marked_side = options.marked_side}};
  for (const std::size_t i : parts_beside(brain, section)) {
    Section& part = edit.sections.emplace_back(brain.sections[i]);
    part.source = {.name = part.source.name, .selection = part.source.selection};
    for (ChannelFile& file : part.channel_files) file.source = {.name = file.source.name};
    part.anatomy = {};
    edit.fits.push_back(brain.placements[i]);
  }
  return edit;
}

std::vector<Edit> edits_of(const Brain& brain) {
  std::vector<Edit> edits;
  for (const Section& section : brain.sections) {
    if (section.edited_at != 0 && section.part == 1) edits.push_back(edit_of(brain, section));
  }
  return edits;
}

bool show_same_picture(const Section& a, const Section& b) {
  // Results may hold a scene that was converted to a file of its own, as `a.czi_scene2`.
  const auto was_converted_to = [](const Section& scene, const Section& copy) {
    return copy.source.name == scene.scan.file + "_scene" + std::to_string(scene.scan.scene_number);
  };
  if (a.file_size == b.file_size && (was_converted_to(a, b) || was_converted_to(b, a))) {
    return a.scan.look.empty() || b.scan.look.empty() ||
           likeness(a.scan.look, b.scan.look) >= kLeastUnchangedLikeness;
  }
  const Selection& first = a.source.selection;
  const Selection& second = b.source.selection;
  if (a.file_size != b.file_size || first.scene != second.scene || first.plane != second.plane)
    return false;
  if (has_digest(a, b.scan.digest) || has_digest(b, a.scan.digest)) return true;
  if (a.source.name != b.source.name) return false;
  // The first release kept no fingerprint.
  if (a.scan.look.empty() || b.scan.look.empty())
    return a.scan.digest.empty() || b.scan.digest.empty();
  return likeness(a.scan.look, b.scan.look) >= kLeastUnchangedLikeness;
}

const Edit* edit_for(const Section& section, std::span<const Edit> edits,
                     const std::function<bool(const Section&)>& has_own_picture) {
  const Edit* latest = nullptr;
  for (const Edit& edit : edits) {
    const Section& then = edit.sections.front();
    if ((latest == nullptr || edit.time() > latest->time()) && show_same_picture(section, then) &&
        (then.source.name == section.source.name || !has_own_picture(then))) {
      latest = &edit;
    }
  }
  return latest;
}

Placement exclusion_of(const Section& section) {
  return {Status::kExcluded, section.by_hand ? "excluded by hand" : "excluded by the corrections"};
}

Marks marks_for(const Section& then, const Section& now) {
  const auto renamed = [&](const std::string& channel) {
    const auto old = std::ranges::find(then.channel_files, channel, &ChannelFile::label);
    if (old == then.channel_files.end() || old->digest.empty()) return channel;
    const auto same = std::ranges::find(now.channel_files, old->digest, &ChannelFile::digest);
    return same == now.channel_files.end() ? channel : same->label;
  };
  Marks marks = then.marks;
  for (CellMark& mark : marks.cells) mark.channel = renamed(mark.channel);
  for (CellTuning& tuning : marks.tunings) tuning.channel = renamed(tuning.channel);
  return marks;
}

void copy_statements(const Section& from, Section& to) {
  for_each_correctable(
      [&](const char*, auto field) { to.correction.*field = from.correction.*field; });
  to.landmarks = from.landmarks;
  to.damage = from.damage;
  to.restored = from.restored;
  to.by_hand = from.by_hand;
}

void reflect(Section& section, Placement& fit, CuttingPlane cutting, const Atlas& atlas) {
  const auto depth_of = [&](const Plane& plane) {
    return facts_of(plane, cutting, atlas).cut.depth_um;
  };
  fit.plane = reflected(fit.plane, atlas.midline_um);
  fit.hemisphere = opposite(fit.hemisphere);
  for (Candidate& candidate : fit.candidates) {
    candidate.plane = reflected(candidate.plane, atlas.midline_um);
    candidate.depth_um = depth_of(candidate.plane);
  }
  for (Landmark& landmark : section.landmarks)
    landmark.point.ml = 2 * atlas.midline_um - landmark.point.ml;
  Correction& said = section.correction;
  if (said.tilt_ml_deg) said.tilt_ml_deg = -*said.tilt_ml_deg;
  if (said.hemisphere.value_or("whole") != "whole")
    said.hemisphere = said.hemisphere == "left" ? "right" : "left";
  if (cutting != CuttingPlane::kSagittal) return;
  // There the side is a matter of depth.
  if (said.tilt_dv_deg) said.tilt_dv_deg = -*said.tilt_dv_deg;
  if (said.depth_um || said.bregma_mm) said.depth_um = depth_of(fit.plane);
  said.bregma_mm.reset();
  fit.profile = {};
  fit.votes.clear();
}

void forget_plane(Section& section) {
  const Correction& said = section.correction;
  section.correction = {said.file, said.part, said.nr, said.exclude};
  section.landmarks.clear();
}

Edit suited_to(Edit edit, const PlaceOptions& options, const Atlas& atlas) {
  if (edit.atlas_name != atlas.name || edit.options.plane != options.plane) {
    for (Section& section : edit.sections) forget_plane(section);
    edit.fits.clear();
  }
  for (std::size_t i = 0; i < edit.fits.size(); ++i) {
    if (!changes_side(edit.sections[i], edit.fits[i], edit.options, options)) continue;
    reflect(edit.sections[i], edit.fits[i], options.plane, atlas);
    if (edit.fits[i].side_source == SideSource::kAssumed)
      edit.fits[i].side_source = SideSource::kUser;
  }
  return edit;
}

}  // namespace jetmatch
