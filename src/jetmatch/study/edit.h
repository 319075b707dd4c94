#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "jetmatch/study/brain.h"

namespace jetmatch {

// All that a person has said of one picture, with the fits that they saw.
struct Edit {
  // What the picture was placed in, and how.
  std::string atlas_name;
  PlaceOptions options;
  // Every part of it, without paths or pixels. Never empty.
  std::vector<Section> sections;
  // One for each section, or none if they do not hold in the run at hand.
  std::vector<Placement> fits;

  [[nodiscard]] std::int64_t time() const { return sections.front().edited_at; }
  // Not if every edit was undone.
  [[nodiscard]] bool says_anything() const;
  // Null if it has no section with this box.
  [[nodiscard]] const Section* section_with(const cv::Rect& box) const;
};

// The sections of the same picture as `section`, by part.
[[nodiscard]] std::vector<std::size_t> parts_beside(const Brain& brain, const Section& section);

// The picture that `section` is on, as it stands.
[[nodiscard]] Edit edit_of(const Brain& brain, const Section& section);
// The same for each picture that was ever edited.
[[nodiscard]] std::vector<Edit> edits_of(const Brain& brain);

// By content, so that files may be renamed, moved or saved again.
[[nodiscard]] bool show_same_picture(const Section& a, const Section& b);

// The latest edit of the picture that `section` is on, or null. One that was made under another
// name counts only if `has_own_picture` denies that a picture of that name still takes it.
[[nodiscard]] const Edit* edit_for(const Section& section, std::span<const Edit> edits,
                                   const std::function<bool(const Section&)>& has_own_picture);

[[nodiscard]] Placement exclusion_of(const Section& section);

// Those of `then`, with channels by the names that their files have in `now`.
[[nodiscard]] Marks marks_for(const Section& then, const Section& now);

// Gives `to` what was said of `from`, which has the same box.
void copy_statements(const Section& from, Section& to);

// Moves a fit, and what was said of its plane, to the other side of the midline.
void reflect(Section& section, Placement& fit, CuttingPlane cutting, const Atlas& atlas);

// Takes back all that was said of where a section lies.
void forget_plane(Section& section);

// As it holds for a run in `atlas` with `options`. Fits follow a change of --mirror, --hemisphere
// or
// --marked-side. In another atlas or plane only what was said of the tissue holds.
[[nodiscard]] Edit suited_to(Edit edit, const PlaceOptions& options, const Atlas& atlas);

}  // namespace jetmatch
