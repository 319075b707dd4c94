#pragma once

#include <opencv2/core/mat.hpp>
#include <optional>
#include <string>
#include <vector>

#include "jetmatch/geometry/mapping.h"
#include "jetmatch/geometry/plane.h"

namespace jetmatch {

enum class Status {
  kOk,
  kCheck,  // Placed, but a person should look.
  kFailed,
  kExcluded,
};

enum class Hemisphere { kWhole, kLeft, kRight };

[[nodiscard]] Hemisphere opposite(Hemisphere side);

// Why we believe that left and right are the way round that we report.
enum class SideSource { kAssumed, kInferred, kUser, kMarked };

// Another depth at which a section fits well.
struct Candidate {
  double depth_um = 0;
  double score = 0;
  Plane plane;
};

// A section's similarity to the atlas at evenly spaced depths.
struct DepthProfile {
  double first_um = 0;
  double step_um = 0;
  std::vector<float> scores;
};

// The depth that one jet of a section would choose alone.
struct NodeVote {
  float x = 0;
  float y = 0;
  // From the section's own depth.
  float offset_um = 0;
};

// How far each place of a section may lie from the atlas point that it is given: the root mean
// square of that distance, in microns.
struct ErrorMap {
  // The pixels that the cells divide evenly. The nearest cell holds beyond them.
  cv::Rect2d area;
  // Empty if it is not known.
  cv::Mat1f um;

  // Bilinear between the centres of the cells. Nothing if it is not known.
  [[nodiscard]] std::optional<double> at(PixelPoint p) const;
};

// Where one section lies in the atlas. Pixels are those of the section's box at full resolution,
// with (0, 0) at the box's top-left corner. Pixel p shows the atlas point plane(mapping(p)).
struct Placement {
  Status status = Status::kFailed;
  // Why the status is not kOk.
  std::string note;

  // The rest has a meaning only if placed().
  Plane plane;
  Mapping mapping;
  double depth_sd_um = 0;
  Hemisphere hemisphere = Hemisphere::kWhole;
  SideSource side_source = SideSource::kAssumed;
  // Mean similarity of the section's jets to the atlas's; 1 is a perfect match.
  double score = 0;
  // Best first, without the chosen one.
  std::vector<Candidate> candidates;
  DepthProfile profile;
  std::vector<NodeVote> votes;
  // The tissue that is present. Empty if it is not known.
  Contours tissue;
  // Whether `tissue` follows the glass closely, around holes and tears too. Otherwise it is a rough
  // outline of the section.
  bool tissue_is_exact = false;
  ErrorMap error;
  // Tissue that the warp found to be unlike the atlas.
  Contours unmatched;

  [[nodiscard]] bool placed() const { return status == Status::kOk || status == Status::kCheck; }
  void doubt(const std::string& reason) {
    if (!placed()) return;
    status = Status::kCheck;
    note += (note.empty() ? "" : "; ") + reason;
  }
  // A person has looked, and is content.
  void accept() {
    if (!placed()) return;
    status = Status::kOk;
    note.clear();
  }
};

// The same mapping, for a box that was `from` pixels and is now `to`.
[[nodiscard]] Placement resized(Placement placement, cv::Size2d from, cv::Size2d to);

// What the sections of one series have in common.
struct SeriesFit {
  // Absent when the sections were placed independently, or cut at two angles.
  std::optional<Tilt> tilt;
  // Microns of depth per unit of section number, negative when the numbers run against the cutting
  // axis. Absent when no order was used.
  std::optional<double> spacing_um;
};

}  // namespace jetmatch
