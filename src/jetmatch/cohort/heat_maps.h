#pragma once

#include <span>
#include <string>

#include "jetmatch/cohort/plates.h"

namespace jetmatch {

// Both are SVG files, for one class or channel.

// A group's means. All groups share the scale.
[[nodiscard]] std::string mean_map(const GroupsResult& result, std::span<const AtlasPlate> plates,
                                   std::size_t point_class, std::size_t group);

// The effects between two groups. Regions that differ are outlined and named.
[[nodiscard]] std::string effect_map(const GroupsResult& result, std::span<const AtlasPlate> plates,
                                     std::size_t point_class, std::size_t group_a,
                                     std::size_t group_b);

}  // namespace jetmatch
