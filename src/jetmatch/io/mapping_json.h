#pragma once

#include <nlohmann/json_fwd.hpp>
#include <stdexcept>
#include "jetmatch/geometry/mapping.h"

namespace jetmatch {

// Mappings and outlines as placement.json holds them. Reading throws what nlohmann::json does, or
// std::invalid_argument.

// Each outline as x, y, x, y and so on.
[[nodiscard]] nlohmann::json json_of(const Contours& contours);
[[nodiscard]] Contours contours_in(const nlohmann::json& json);

// As `markers` if one mesh says all of it, and otherwise as `pieces`.
void put_mapping(nlohmann::json& section, const Mapping& mapping);
[[nodiscard]] Mapping mapping_in(const nlohmann::json& section, cv::Size box);

}  // namespace jetmatch
