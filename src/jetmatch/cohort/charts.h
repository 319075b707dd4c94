#pragma once

#include <span>
#include <string>

#include "jetmatch/cohort/groups.h"

namespace jetmatch {

// Each of these is an SVG file.

// A panel for each of `rows`, with each animal as a dot.
[[nodiscard]] std::string dots_figure(const GroupsResult& result,
                                      std::span<const std::size_t> rows);

// A line for each of `tests`: its effect, with the interval.
[[nodiscard]] std::string effects_figure(const GroupsResult& result, std::span<const RowTest> tests,
                                         bool of_sides);

// A line for each animal: the depths and statuses of its sections.
[[nodiscard]] std::string coverage_figure(const GroupsResult& result);

}  // namespace jetmatch
