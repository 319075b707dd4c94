#include "jetmatch/editor/workbench.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "jetmatch/ingest/edited.h"
#include "jetmatch/ingest/read_damage.h"
#include "jetmatch/results/hand_edits.h"
#include "jetmatch/series/place_brain.h"
#include "jetmatch/study/section_facts.h"

namespace jetmatch {
namespace {

// How far a depth may move from a person's hint, or once damage no longer misleads.
constexpr double kReachUnits = 5;
// A section that was turned by more than this was not at its depth for a good reason.
constexpr double kLargeTurnDeg = 20;
constexpr std::size_t kMostLandmarks = 500;
constexpr std::size_t kMostCandidates = 6;

Cut wished_cut(const Plane& plane, const Wish& wish, const AtlasViews& views) {
  const Cut cut = views.cut_of(plane);
  const Tilt tilt = tilt_of(cut);
  return cut_at(wish.depth_um.value_or(cut.depth_um),
                {wish.tilt_ml_deg.value_or(tilt.ml_deg), wish.tilt_dv_deg.value_or(tilt.dv_deg)});
}

DepthRange around(const Plane& plane, double reach_units, const AtlasViews& views) {
  const auto within = [&](double units) {
    return std::clamp(views.depth_of(plane) + units * views.unit_um(), views.depths().first_um,
                      views.depths().last_um);
  };
  return {within(-reach_units), within(reach_units)};
}

Affine2 to_file(const Section& section) {
  return Affine2::translation({1.0 * section.box.x, 1.0 * section.box.y});
}

// A search that was held near one depth knows nothing of the others, which a person may yet want.
void keep_alternatives(const Placement& before, const AtlasViews& views, Placement& after) {
  after.profile = before.profile;
  after.candidates = before.candidates;
  const double depth_um = views.depth_of(before.plane);
  const auto is_near = [&](double um) { return std::abs(um - depth_um) < 2 * views.unit_um(); };
  if (is_near(views.depth_of(after.plane)) ||
      std::ranges::any_of(after.candidates, is_near, &Candidate::depth_um)) {
    return;
  }
  after.candidates.push_back({depth_um, before.score, before.plane});
  std::ranges::stable_sort(after.candidates, std::greater(), &Candidate::score);
  after.candidates.resize(std::min(after.candidates.size(), kMostCandidates));
}

// A new part of a slide, with what was painted where it lies.
Section part_on(const Plot& plot, std::span<const Section> earlier) {
  Section part{
      .source = earlier[0].source, .scan = earlier[0].scan, .file_size = earlier[0].file_size};
  part.channel_files = earlier[0].channel_files;
  settle_on(plot, part);
  const Affine2 to_box = to_file(part).inverse();
  std::vector<Contours> restored;
  for (const Section& old : earlier) {
    if (!old.damage.empty()) add_damage({&old.damage, 1}, to_box * to_file(old), part);
    restored.push_back(transformed(old.restored, to_box * to_file(old)));
  }
  part.restored = united(restored, part.box.size());
  part.by_hand = !part.damage.empty() || !part.restored.empty();
  return part;
}

}  // namespace

Plane wished_plane(const Placement& placement, const Wish& wish, const AtlasViews& views) {
  const Plane plane = views.moved_to(placement.plane, wished_cut(placement.plane, wish, views));
  if (!wish.rotation_deg) return plane;
  const cv::Rect2d tissue = bounds_of(placement.tissue);
  const PixelPoint middle{tissue.x + tissue.width / 2, tissue.y + tissue.height / 2};
  const double turn_deg = *wish.rotation_deg - pose_of(plane, views.cutting()).rotation_deg;
  return plane * Affine2::translation(middle) * Affine2::rotation(to_radians(turn_deg)) *
         Affine2::translation(-1 * middle);
}

Placement& Workbench::fit() {
  Placement& placement = brain_.placements[index_];
  if (!placement.placed()) throw std::invalid_argument(section().title() + " is not placed");
  return placement;
}

PixelPoint Workbench::in_box(PixelPoint p) {
  const cv::Rect2d box = section().box;
  if (!box.contains({p.x, p.y}))
    throw std::invalid_argument("that point is outside the section's picture");
  return to_file(section()).inverse()(p);
}

// The series has placed a sound section better than its picture can alone, so that one stays.
std::optional<DepthRange> Workbench::nearby() {
  const Placement& placement = brain_.placements[index_];
  if (!placement.placed()) return std::nullopt;
  return around(placement.plane, placement.status == Status::kOk ? 0 : kReachUnits,
                placer_().views);
}

void Workbench::refit(std::size_t index, std::optional<DepthRange> depths) {
  Section& own = brain_.sections[index];
  if (own.box.empty()) throw std::invalid_argument(own.title() + " could not be read");
  own.correction.where = own.title();
  own.anatomy = scans_.anatomy(own);
  jetmatch::refit(brain_, index, placer_(), depths);
}

void Workbench::refit(std::optional<DepthRange> depths) {
  section().by_hand = true;
  Correction& said = section().correction;
  said.accept.reset();
  const Placement before = brain_.placements[index_];
  refit(index_, depths);
  if (!before.placed()) return;
  Placement& after = brain_.placements[index_];
  if (!after.placed()) throw std::invalid_argument("it cannot be placed so: " + after.note);
  // A landmark that was dragged on the outlines tells no more of left and right than they did.
  if (!said.mirrored && !said.hemisphere && !section().landmarks.empty())
    after.side_source = before.side_source;
  if (depths || said.depth_um) keep_alternatives(before, placer_().views, after);
}

void Workbench::accept(bool on) {
  section().by_hand = true;
  section().correction.accept = on ? std::optional(true) : std::nullopt;
  fit().accept();
  if (!on) fit().doubt("no longer accepted");
}

void Workbench::exclude(bool on) {
  section().by_hand = true;
  section().correction.exclude = on ? std::optional(true) : std::nullopt;
  Placement& placement = brain_.placements[index_];
  if (on) {
    section().correction.accept.reset();
    placement = exclusion_of(section());
  } else if (section().box.empty()) {
    placement = {.note = "it could not be read"};
  } else if (placement.status == Status::kExcluded) {
    refit(std::nullopt);
  }
}

void Workbench::hold(const Wish& wish) {
  const AtlasViews& views = placer_().views;
  Correction& said = section().correction;
  std::optional<double> depth_um = wish.depth_um;
  std::optional<DepthRange> depths = nearby();
  if (const Placement& placement = brain_.placements[index_]; placement.placed()) {
    const Cut cut = wished_cut(placement.plane, wish, views);
    // The plane that was previewed is the one that is meant.
    if (!depth_um && (wish.tilt_ml_deg || wish.tilt_dv_deg))
      depth_um = around(placement.plane, 0, views).first_um;
    for (Landmark& landmark : section().landmarks) {
      if (depth_um) landmark.point = views.moved_to({landmark.point}, cut).origin;
    }
    const double now_deg = pose_of(placement.plane, views.cutting()).rotation_deg;
    if (degrees_apart(wish.rotation_deg.value_or(now_deg), now_deg) > kLargeTurnDeg) depths.reset();
  }
  if (depth_um) {
    said.depth_um = depth_um;
    said.bregma_mm.reset();
  }
  if (wish.tilt_ml_deg) said.tilt_ml_deg = wish.tilt_ml_deg;
  if (wish.tilt_dv_deg) said.tilt_dv_deg = wish.tilt_dv_deg;
  if (wish.rotation_deg) said.rotation_deg = std::remainder(*wish.rotation_deg, 360);
  refit(depths);
}

void Workbench::snap() {
  if (!section().landmarks.empty())
    throw std::invalid_argument("its landmarks hold the depth; remove them first");
  const AtlasViews& views = placer_().views;
  Correction& said = section().correction;
  said.depth_um.reset();
  said.bregma_mm.reset();
  said.rotation_deg.reset();
  refit(around(fit().plane, kReachUnits, views));
  said.depth_um = around(fit().plane, 0, views).first_um;
}

void Workbench::flip() {
  const CuttingPlane cutting = brain_.options.plane;
  Correction& said = section().correction;
  said.mirrored = !pose_of(fit().plane, cutting).mirrored;
  if (cutting == CuttingPlane::kSagittal) {
    // There it swaps front and back, which nothing said of the old fit survives.
    section().landmarks.clear();
    said.rotation_deg.reset();
  } else {
    reflect(section(), fit(), cutting, brain_.atlas->atlas);
  }
  refit(nearby());
}

void Workbench::set_side(const std::string& side) {
  if (side != "whole" && side != "left" && side != "right")
    throw std::invalid_argument("a side is whole, left or right");
  const Hemisphere now = fit().hemisphere;
  const bool crosses = now != Hemisphere::kWhole && name_of(opposite(now)) == side;
  if (crosses) reflect(section(), fit(), brain_.options.plane, brain_.atlas->atlas);
  section().correction.hemisphere = side;
  if (side != "whole") section().correction.mirrored.reset();
  refit(crosses || name_of(now) == side ? nearby() : std::nullopt);
}

void Workbench::start_again() {
  forget_plane(section());
  refit(std::nullopt);
}

void Workbench::pin(PixelPoint from, PixelPoint to) {
  const AtlasViews& views = placer_().views;
  const Placement& placement = fit();
  std::vector<Landmark>& landmarks = section().landmarks;
  if (landmarks.size() >= kMostLandmarks)
    throw std::invalid_argument("it has as many landmarks as a section may");
  const Landmark added{in_box(to), placement.plane(placement.mapping(in_box(from)))};
  std::erase_if(landmarks, [&](const Landmark& other) {
    return other.pixel == added.pixel || length(other.point - added.point) < views.unit_um() / 4;
  });
  landmarks.push_back(added);
  // It was dragged within this plane.
  const Tilt tilt = tilt_of(views.cut_of(placement.plane));
  hold({.tilt_ml_deg = tilt.ml_deg, .tilt_dv_deg = tilt.dv_deg});
}

void Workbench::move_pin(std::size_t landmark, std::optional<PixelPoint> to) {
  std::vector<Landmark>& landmarks = section().landmarks;
  if (landmark >= landmarks.size()) throw std::invalid_argument("it has no such landmark");
  if (to) {
    landmarks[landmark].pixel = in_box(*to);
  } else {
    landmarks.erase(landmarks.begin() + static_cast<std::ptrdiff_t>(landmark));
  }
  refit(nearby());
}

void Workbench::paint(Brush brush, BrushStroke stroke) {
  Section& own = section();
  if (own.box.empty()) throw std::invalid_argument(own.title() + " could not be read");
  for (PixelPoint& p : stroke.points) p = to_file(own).inverse()(p);
  const cv::Size size = own.box.size();
  const Contours restored = own.restored;
  own.damage = painted(own.damage, stroke, brush == Brush::kDamage, size);
  if (brush != Brush::kDamage)
    own.restored = painted(own.restored, stroke, brush == Brush::kTissue, size);
  own.by_hand = true;
  Placement& placement = brain_.placements[index_];
  if (placement.status == Status::kExcluded) return;
  // Only a new fit can tell what is tissue once a person's paint is gone.
  if (own.correction.accept != true || (brush == Brush::kEraser && own.restored != restored))
    return refit(nearby());
  if (brush == Brush::kTissue && !placement.tissue.empty())
    placement.tissue = painted(placement.tissue, stroke, true, size);
}

void Workbench::replace_picture(Edit edit) {
  const Section old = section();
  const Marks marks = brain_.sections[parts_beside(brain_, old).front()].marks;
  for (int i = 0; Section & part : edit.sections) {
    part.marks = i == 0 ? marks : Marks();
    part.part = ++i;
    part.parts = static_cast<int>(edit.sections.size());
    part.edited_at = old.edited_at + 1;
  }
  take_edits({&edit, 1}, brain_);
  index_ = parts_beside(brain_, old).front();
}

void Workbench::divide(const std::vector<PixelPoint>& loop, bool only_this) {
  Section whole = section();
  if (whole.box.empty()) throw std::invalid_argument(whole.title() + " could not be read");
  const Edit before = edit_of(brain_, whole);
  std::vector<Plot> plots;
  for (const Section& part : before.sections) plots.push_back(plot_of(part));
  whole.box = {{}, whole.file_size};
  whole.claim.clear();
  plots = redivided(
      scans_.anatomy(whole).overview(kSpecimenSide), plots,
      transformed({loop}, Affine2::scaling(1.0 / whole.box.width, 1.0 / whole.box.height)),
      only_this ? std::optional<std::size_t>(whole.part - 1) : std::nullopt,
      slide_order_of(brain_.options.slide_order));

  Edit after{before.atlas_name, before.options};
  std::vector<cv::Rect> fresh;
  for (const Plot& plot : plots) {
    Section part = part_on(plot, before.sections);
    if (std::ranges::count(after.sections, part.box, &Section::box) > 0)
      throw std::invalid_argument("two sections would lie in the same box");
    const Section* old = before.section_with(part.box);
    const bool is_old = old != nullptr && plot_of(*old).claim == plot.claim;
    if (!is_old) fresh.push_back(part.box);
    after.sections.push_back(is_old ? *old : part);
    after.fits.push_back(is_old ? before.fits[old->part - 1] : Placement());
  }
  replace_picture(std::move(after));
  // Their numbers are only a guess from their places on the slide.
  for (const std::size_t i : parts_beside(brain_, whole)) {
    if (std::ranges::count(fresh, brain_.sections[i].box) > 0) refit(i, placer_().views.depths());
  }
}

void Workbench::renumber(std::span<const std::optional<int>> numbers) {
  Edit edit = edit_of(brain_, section());
  if (numbers.size() != edit.sections.size())
    throw std::invalid_argument("each section of the picture needs a number");
  const std::vector<Section> before = edit.sections;
  std::size_t changes = 0;
  for (std::size_t k = 0; k < numbers.size(); ++k) changes += numbers[k] != before[k].nr ? 1 : 0;
  // Numbers that were put in order together must stay together when others shift.
  for (std::size_t k = 0; k < numbers.size(); ++k) {
    if (changes > 1 || numbers[k] != before[k].nr) edit.sections[k].correction.nr = numbers[k];
  }
  replace_picture(std::move(edit));
  std::vector<std::size_t> moved;
  for (const std::size_t i : parts_beside(brain_, section())) {
    const Section& part = brain_.sections[i];
    if (part.nr == before[part.part - 1].nr || part.by_hand || !brain_.placements[i].placed())
      continue;
    // It was placed by its old number, and must not bound the others.
    brain_.placements[i].doubt("renumbered");
    moved.push_back(i);
  }
  for (const std::size_t i : moved) refit(i, std::nullopt);
}

}  // namespace jetmatch
