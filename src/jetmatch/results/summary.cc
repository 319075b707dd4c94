#include "jetmatch/results/summary.h"

#include <fmt/core.h>

#include <algorithm>
#include <regex>

namespace jetmatch {
namespace {

std::string describe(const SeriesFit& series, CuttingPlane cutting) {
  if (!series.tilt) return {};
  std::string text = fmt::format("Cutting angle: {:+.1f}° ML, {:+.1f}° DV.", series.tilt->ml_deg,
                                 series.tilt->dv_deg);
  if (!series.spacing_um) return text + " No order was used.";
  constexpr std::array<std::array<const char*, 2>, 3> kEnds{
      {{"front", "back"}, {"left", "right"}, {"top", "bottom"}}};
  const auto& ends = kEnds.at(static_cast<std::size_t>(cutting));
  const bool reversed = *series.spacing_um < 0;
  return text + fmt::format(" The numbers run from {} to {}, {:.4g} µm for each.",
                            ends[reversed ? 1 : 0], ends[reversed ? 0 : 1],
                            std::abs(*series.spacing_um));
}

const char* assumption(CuttingPlane cutting) {
  switch (cutting) {
    case CuttingPlane::kSagittal:
      return "the left hemisphere, or left to right across the midline. Name it with --hemisphere";
    case CuttingPlane::kHorizontal:
      return "sections are taken as seen from above. If they are not, give --mirror";
    default:
      return "an upright image's left is taken as the animal's right. If it is not, give --mirror";
  }
}

}  // namespace

std::string summary_of(const Brain& brain) {
  const auto count = [&](Status status) {
    return std::ranges::count(brain.placements, status, &Placement::status);
  };
  std::string text = fmt::format(
      "Placed {} of {} sections in {}: {} ok, {} to check, {} failed, {} excluded.\n",
      count(Status::kOk) + count(Status::kCheck), brain.placements.size(), brain.atlas->atlas.name,
      count(Status::kOk), count(Status::kCheck), count(Status::kFailed), count(Status::kExcluded));
  // A brain that was read from its folder has the lines that are made here, as they were then.
  static const std::regex kMadeHere(
      R"(Placed \d+ of |(Series \d+\. )?Cutting angle: |Left and right are assumed: )");
  for (const std::string& line : brain.summary) {
    if (!std::regex_search(line, kMadeHere, std::regex_constants::match_continuous))
      text += line + "\n";
  }
  for (std::size_t i = 0; i < brain.series.size(); ++i) {
    const std::string line = describe(brain.series[i], brain.options.plane);
    if (line.empty()) continue;
    text += (brain.series.size() > 1 ? fmt::format("Series {}. ", i + 1) : "") + line + "\n";
  }
  if (std::ranges::any_of(brain.placements, [](const Placement& placement) {
        return placement.placed() && placement.side_source == SideSource::kAssumed;
      })) {
    text += fmt::format("Left and right are assumed: {}.\n", assumption(brain.options.plane));
  }
  return text;
}

}  // namespace jetmatch
