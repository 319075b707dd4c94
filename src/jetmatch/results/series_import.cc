#include "jetmatch/results/series_import.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "jetmatch/image/enclosure.h"
#include "jetmatch/ingest/read_damage.h"
#include "jetmatch/io/text.h"
#include "jetmatch/measure/propagate.h"
#include "jetmatch/measure/section_map.h"
#include "jetmatch/study/edit.h"

namespace jetmatch {
namespace {

// A slice has been corrected if any tissue moved by this fraction of a voxel. Saving alone moves it
// by far less.
constexpr double kLeastCorrection = 0.25;
constexpr int kProbesPerSide = 32;

bool has_size(const SeriesSlice& slice) {
  return std::min(slice.width, slice.height) >= 1 &&
         std::max(slice.width, slice.height) <= kMaxImageSide &&
         slice.width * slice.height <= kMaxImagePixels;
}

// One for each slice, in the pixels of its own frame.
std::vector<Placement> placements_of(const SeriesFile& series, const Atlas& atlas) {
  std::vector<SliceFrame> frames;
  for (const SeriesSlice& slice : series.slices) {
    frames.push_back(
        {slice.nr.value_or(static_cast<int>(frames.size()) + 1), {slice.width, slice.height}});
    if (slice.anchoring) frames.back().plane = plane_of(slice, atlas.quicknii);
  }
  propagate(frames);
  std::vector<Placement> placements(frames.size(), {.note = "has no anchoring"});
  for (std::size_t i = 0; i < frames.size(); ++i) {
    const SeriesSlice& slice = series.slices[i];
    if (!has_size(slice)) placements[i].note = "has no usable width and height";
    if (!frames[i].plane || !has_size(slice)) continue;
    placements[i] = {slice.anchoring ? Status::kOk : Status::kCheck,
                     slice.anchoring ? "" : "has no anchoring of its own; interpolated",
                     *frames[i].plane, mapping_of({.mesh = mesh_of(slice)})};
    placements[i].side_source = SideSource::kUser;
  }
  return placements;
}

CuttingPlane cutting_of(const Plane& plane) {
  const MicronPoint normal = cross(plane.right, plane.down);
  return std::ranges::max(
      std::array{CuttingPlane::kCoronal, CuttingPlane::kSagittal, CuttingPlane::kHorizontal}, {},
      [&](CuttingPlane c) { return std::abs(dot(normal, view_of(c).deeper)); });
}

// What `place` exported of a section, at the size of `slice`.
SeriesSlice as_exported(const SeriesSlice& slice, const Placement& ours, const Section& section,
                        const Atlas& atlas) {
  SeriesSlice exported{.width = slice.width, .height = slice.height};
  anchor(exported, ours.plane, ours.mapping,
         section.picture_to_box({cvRound(slice.width), cvRound(slice.height)}),
         {1.0 * section.box.width, 1.0 * section.box.height}, atlas.quicknii, ours.tissue);
  return exported;
}

// `after` is in the pixels of `exported`. Earlier versions exported other markers for the same
// mapping, so a point has moved only if it has left both.
bool moves_tissue(const Placement& before, const SeriesSlice& exported, const Placement& after,
                  const Section& section, const Atlas& atlas,
                  std::span<const TissueClass> classes) {
  const SectionMap map(atlas, before, section.box.size(), {}, {}, classes);
  const Affine2 to_slice =
      section.picture_to_box({cvRound(exported.width), cvRound(exported.height)}).inverse();
  const Plane plane = plane_of(exported, atlas.quicknii);
  const Mesh mesh = mesh_of(exported);
  for (int row = 0; row < kProbesPerSide; ++row) {
    for (int column = 0; column < kProbesPerSide; ++column) {
      const PixelPoint p{(column + 0.5) * section.box.width / kProbesPerSide,
                         (row + 0.5) * section.box.height / kProbesPerSide};
      const MicronPoint now = after.plane(after.mapping(to_slice(p)));
      const double moved =
          std::min(length(map.atlas_point(p) - now), length(plane(mesh(to_slice(p))) - now));
      if (map.on_tissue(p) && moved > kLeastCorrection * atlas.quicknii.voxel_um.ml) return true;
    }
  }
  return false;
}

// Markers aside.
bool keeps_anchoring(const SeriesSlice& slice, const SeriesSlice& exported) {
  return slice.anchoring &&
         std::ranges::equal(*slice.anchoring, exported.anchoring.value(),
                            [](double a, double b) { return std::abs(a - b) < kLeastCorrection; });
}

// The section's box becomes its frame, which `shift` leads to. What the fit said of its own
// accuracy no longer holds.
void take_correction(Placement corrected, PixelPoint shift, Placement& ours, Section& section) {
  const Affine2 to_frame = Affine2::translation(shift);
  corrected.hemisphere = ours.hemisphere;
  corrected.score = ours.score;
  corrected.tissue = transformed(std::move(ours.tissue), to_frame);
  corrected.tissue_is_exact = ours.tissue_is_exact;
  ours = std::move(corrected);
  section.box = section.frame();
  section.damage = transformed(std::move(section.damage), to_frame);
  section.restored = transformed(std::move(section.restored), to_frame);
  forget_plane(section);
  section.correction.accept = true;
}

}  // namespace

void check_target(const SeriesFile& series, const std::filesystem::path& path, const Atlas& atlas,
                  Run& run) {
  const QuickNiiSpace& space = atlas.quicknii;
  const auto refuse = [&](const std::string& theirs) {
    throw std::runtime_error(fmt::format(
        "{} was made in {}, but the atlas loaded is {} ({}, {} voxels). Give its own with --atlas.",
        path.string(), theirs, atlas.name, space.target, fmt::join(space.size, " x ")));
  };
  if (!series.target.empty() && folded(series.target) != folded(space.target))
    refuse(series.target);
  if (series.target_size.value_or(space.size) != space.size) {
    refuse(fmt::format("an atlas of {} voxels", fmt::join(*series.target_size, " x ")));
  }
  if (!series.target.empty() || series.target_size) return;

  int balance = 0;
  for (const SeriesSlice& slice : series.slices) {
    if (!slice.anchoring) continue;
    const MicronPoint middle = plane_of(slice, space)({slice.width / 2, slice.height / 2});
    balance += std::ranges::all_of(std::array{0, 1, 2},
                                   [&](int axis) {
                                     return middle[axis] >= atlas.brain.low[axis] &&
                                            middle[axis] <= atlas.brain.high[axis];
                                   })
                   ? 1
                   : -1;
  }
  if (balance < 0) refuse("an atlas that it does not name, and most of its slices miss this brain");
  run.warn(
      fmt::format("{} does not name its atlas; it is taken to be {}.", path.string(), atlas.name));
}

PlacementFile from_series(const SeriesFile& series, const std::filesystem::path& folder,
                          const std::shared_ptr<const OpenedAtlas>& atlas) {
  PlacementFile placed{{.atlas = atlas}, atlas->atlas.name, atlas->folder, atlas->hash};
  placed.placements = placements_of(series, atlas->atlas);
  placed.series.emplace_back();
  std::set<std::string> names;
  for (std::size_t i = 0; i < series.slices.size(); ++i) {
    const SeriesSlice& slice = series.slices[i];
    if (!names.insert(slice.filename).second) {
      throw std::runtime_error(
          fmt::format("the series lists {} twice. Remove one.", slice.filename));
    }
    Section section{.source = {folder / slice.filename, slice.filename},
                    .scan = {.file = slice.filename},
                    .nr = slice.nr,
                    .key = i};
    if (has_size(slice)) section.file_size = {cvRound(slice.width), cvRound(slice.height)};
    section.box = {{}, section.file_size};
    section.damage = slice.damage;
    if (placed.placements[i].placed())
      placed.options.plane = cutting_of(placed.placements[i].plane);
    placed.sections.push_back(std::move(section));
    placed.exports.push_back({.nr = slice.nr.value_or(0)});
  }
  return placed;
}

bool shows_exports(const SeriesFile& series, const PlacementFile& placed) {
  std::set<std::string> pictures;
  for (const SectionExport& exported : placed.exports) pictures.insert(exported.picture);
  return !series.slices.empty() &&
         std::ranges::all_of(series.slices, [&](const SeriesSlice& slice) {
           return pictures.contains(slice.filename);
         });
}

std::vector<std::size_t> apply_series(const SeriesFile& series, const Atlas& atlas,
                                      PlacementFile& placed) {
  std::vector<Placement> theirs = placements_of(series, atlas);
  std::map<std::string, std::size_t> slices;
  for (std::size_t i = 0; i < theirs.size(); ++i) slices[series.slices[i].filename] = i;

  const std::vector<TissueClass> classes = classify(atlas.ontology);
  std::vector<std::size_t> changed;
  for (std::size_t i = 0; i < placed.sections.size(); ++i) {
    Placement& ours = placed.placements[i];
    if (!ours.placed()) continue;
    const auto slice = slices.find(placed.exports[i].picture);
    if (slice == slices.end() || !theirs[slice->second].placed()) {
      ours = {Status::kExcluded, "was taken out of the series by hand"};
      placed.sections[i].correction.exclude = true;
      changed.push_back(i);
      continue;
    }
    Section& section = placed.sections[i];
    const cv::Rect frame = section.frame();
    const PixelPoint shift{1.0 * section.box.x - frame.x, 1.0 * section.box.y - frame.y};
    const SeriesSlice& saved = series.slices[slice->second];
    const Placement corrected = std::move(theirs[slice->second]);
    const SeriesSlice exported = as_exported(saved, ours, section, atlas);
    const bool moved = series.holds_markers
                           ? moves_tissue(ours, exported, corrected, section, atlas, classes)
                           : !keeps_anchoring(saved, exported);
    if (moved) {
      take_correction(resized(corrected, {saved.width, saved.height}, frame.size()), shift, ours,
                      section);
    }
    if (moved || !saved.damage.empty()) changed.push_back(i);
    if (saved.damage.empty()) continue;
    add_damage(
        {&saved.damage, 1},
        Affine2::translation({1.0 * frame.x - section.box.x, 1.0 * frame.y - section.box.y}) *
            Affine2::scaling(frame.width / saved.width, frame.height / saved.height),
        section);
  }
  return changed;
}

}  // namespace jetmatch
