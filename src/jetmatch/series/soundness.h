#pragma once

#include <optional>
#include <span>

#include "jetmatch/series/member.h"

namespace jetmatch {

// A picture is sound if its match is no accident. That is judged by its lead (see Location) and by
// the leads of its set, never by its score, which depends on stain, plane and atlas.

// The leads of a set, as a mixture of chance and of sound matches.
struct Leads {
  double sound_share = 0;
  // The usual lead of a sound match, in this stain, plane and atlas.
  double usual = 0;

  // The chance that a picture is sound, before its neighbours are heard.
  [[nodiscard]] double soundness_at(double lead) const;
};

// The mixture that best explains the members that have a fit.
[[nodiscard]] Leads leads_of(std::span<const Member> members);

// Whether the sound members look like a brain, but not in the detail that sections of this atlas's
// own species do.
[[nodiscard]] bool seem_another_species(const Placer& placer, std::span<const Member> members);

// How many times as wide as the atlas the sound members are, if all state their pixel size.
[[nodiscard]] std::optional<double> size_against_atlas(std::span<const Member> members);
// Whether no brain of the atlas's species has that size, however it was prepared.
[[nodiscard]] bool is_odd_size(std::optional<double> ratio);

}  // namespace jetmatch
