#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "jetmatch/placement/locate.h"
#include "jetmatch/placement/mend.h"
#include "jetmatch/series/verdict.h"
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
  // What holds for its search. A correction of its plane joins this only if it disagrees with what
  // is found without it.
  Constraints known;
  Correction stated;
  SideSource side_source = SideSource::kAssumed;
  // A person has said which face of this very section is up.
  bool face_is_given = false;

  // Where its notch or hole was seen, among its mended pixels.
  std::optional<PixelPoint> mark;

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
  // As in Location, from before any correction of its plane.
  double lead = 0;
  Verdict verdict;
  // Reasons for a person to look at it.
  std::vector<std::string> doubts;

  [[nodiscard]] const Mapping& pieces() const {
    static const Mapping kWhole;
    return mended ? mended->pieces : kWhole;
  }
  // Searches afresh, and takes the best fit.
  void locate(const Placer& placer) {
    location = jetmatch::locate(placer.album, placer.views, *specimen, known);
    fit = location.fits.empty() ? std::nullopt : std::optional(location.fits.front());
  }
  [[nodiscard]] bool depth_is_held() const {
    return known.depths && known.depths->first_um == known.depths->last_um;
  }
  [[nodiscard]] bool depth_is_stated() const { return stated.depth_um || depth_is_held(); }
};

}  // namespace jetmatch
