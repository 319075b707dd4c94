#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "jetmatch/placement/locate.h"
#include "jetmatch/placement/mend.h"
#include "jetmatch/series/smoothing.h"
#include "jetmatch/study/correction.h"

namespace jetmatch {

// What every step of placing needs. All three must outlive it.
struct Placer {
  const AtlasViews& views;
  const Album& album;
  Run& run;
};

// One section of a series, and what has been found out about it so far.
struct Member {
  // What is placed: `as_mounted`, or else what `mended` holds.
  const Specimen* specimen = nullptr;
  std::optional<int> number;
  std::optional<double> pixel_size_um;
  Constraints known;
  SideSource side_source = SideSource::kAssumed;
  // A person has said which face of this very section is up.
  bool face_is_given = false;

  // In the specimen's pixels.
  std::vector<Landmark> landmarks;
  // The size of the image that its placement is for, whose pixels need not be square.
  cv::Size box = specimen->full_size();

  const Specimen* as_mounted = specimen;
  bool has_pieces = false;
  // Null while every piece stays where it lies.
  std::shared_ptr<const Mended> mended;
  Location location;
  // The chosen fit. Absent if the constraints allow none.
  std::optional<RefinedFit> fit;
  // Its depth joined with what the neighbours expect, if it keeps the series' order.
  std::optional<Estimate> in_order;
  // Reasons for a person to look at it.
  std::vector<std::string> doubts;

  [[nodiscard]] const Mapping& pieces() const {
    static const Mapping kWhole;
    return mended ? mended->pieces : kWhole;
  }
  [[nodiscard]] bool depth_is_given() const {
    return known.depths && known.depths->first_um == known.depths->last_um;
  }
};

}  // namespace jetmatch
