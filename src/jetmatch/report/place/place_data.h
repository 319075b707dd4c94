#pragma once

#include <nlohmann/json_fwd.hpp>

#include "jetmatch/report/place/overlay.h"
#include "jetmatch/report/place/place_report.h"

namespace jetmatch {

// What the page of a brain is given, whether it is a file or is served.

// Of the whole brain, with the summary of each section.
[[nodiscard]] nlohmann::json data_of(const PlaceReport& report, const PlacementFile& file);

// What the list and the charts of the whole series need.
[[nodiscard]] nlohmann::json summary_of(const Section& section, const Placement& placement,
                                        CuttingPlane cutting, const Atlas& atlas);

struct EvidenceOptions {
  int overlay_side = 0;
  // Whether a doubtful section's candidates come with rough outlines.
  bool draws_candidates = true;
};

// What is shown of the one section under review, but for its picture and points.
[[nodiscard]] nlohmann::json evidence_of(const Section& section, const Placement& placement,
                                         const Atlas& atlas, const EvidenceOptions& options);

[[nodiscard]] nlohmann::json json_of(const Overlay& overlay);

// In the file's pixels, to a tenth. Left out if there are none.
void add_shading(nlohmann::json& json, const char* key, const Contours& outlines,
                 const Section& section);

// Evenly through the list, as x, y and class, with -1 for a stray's.
[[nodiscard]] nlohmann::json sample_of(const std::vector<ReportPoint>& points, double most);

}  // namespace jetmatch
