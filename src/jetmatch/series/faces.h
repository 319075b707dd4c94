#pragma once

#include <span>
#include <vector>

#include "jetmatch/series/member.h"

namespace jetmatch {

// Each section's chance of lying face down, from how much better it fits its series' sideways tilt
// when it is turned over. The usual loss from that, its scatter and the share that lies face down
// are those that explain the series best, so that a tilt that hardly shows turns nothing over.
[[nodiscard]] std::vector<double> chances_of_face_down(std::span<const double> gains_in_nats);

// Turns over the located members that are likelier to lie face down than not.
void infer_faces(const Placer& placer, std::span<Member> members);

}  // namespace jetmatch
