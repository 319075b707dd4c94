#pragma once

#include <span>

#include "jetmatch/series/member.h"

namespace jetmatch {

// What the sections of a series have in common, apart from their order.
struct Habits {
  Tilt tilt;
  // Each of these is absent unless most sections agree on it.
  // The logarithm of the microns in a pixel, less that of any stated pixel size.
  std::optional<Belief> log_scale;
  std::optional<double> rotation_deg;
  std::optional<bool> half;
  // Present if a good part of the sections was cut at another angle.
  std::optional<Tilt> other_tilt;
};

// A section that is surely placed.
struct Example {
  Stance stance;
  std::optional<double> pixel_size_um;
  // Any one measure of its tissue's size.
  double size_px = 0;
};

[[nodiscard]] Habits habits_of(Tilt tilt, std::span<const Example> examples);

// Places a sample of the sections by themselves, and then fits one cutting angle to them all.
[[nodiscard]] std::optional<Habits> learn_habits(const Placer& placer,
                                                 std::span<const Member> members);

// Adds the habits to what is known of a member.
void adopt(const Habits& habits, Member& member);

// Adopts them, and locates the member at whichever of their angles fits it better.
void locate_with(const Habits& habits, const Placer& placer, Member& member);

// Whether members that were located at two angles have one up to some number, and then the other.
[[nodiscard]] bool angle_changes_once(std::span<const Member> members);

}  // namespace jetmatch
