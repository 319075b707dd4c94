#include "jetmatch/image/judge.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "jetmatch/image/frame.h"
#include "jetmatch/image/mask.h"

namespace jetmatch {
namespace {

// The weights of filling its hull, of mirror symmetry, and of each breadth of length beyond the
// usual.
constexpr double kSolidity = 0.5;
constexpr double kSymmetry = 0.3;
constexpr double kLength = 0.15;
constexpr double kUsualLength = 1.8;
// Whole sections are this symmetric or this solid.
constexpr double kWholeSymmetry = 0.85;
constexpr double kWholeSolidity = 0.9;
constexpr double kLeadOfWhole = 2;
// Symmetry is looked for at these steps, in a patch of this side.
constexpr int kTurnStepDeg = 5;
constexpr int kPatchSide = 41;

// The correlation of the outline and inner structure with their mirror image, at the best turn.
double symmetry_of(const Image& picture, const Spread& spread) {
  double best = 0;
  for (int turn = 0; turn < 180; turn += kTurnStepDeg) {
    const Image patch =
        warped_smoothly(picture, canonical_frame(spread, to_radians(turn), kPatchSide, 0.2),
                        {kPatchSide, kPatchSide});
    const Image detail = blurred(patch, 0.7) - blurred(patch, 3);
    Image mirrored;
    cv::flip(detail, mirrored, 1);
    best = std::max(best, detail.dot(mirrored) / (detail.dot(detail) + 1e-20));
  }
  return best;
}

}  // namespace

Resemblance judge_by_shape(const Tissue& tissue, std::optional<double> /*log_scale*/) {
  std::vector<cv::Point> points;
  cv::findNonZero(tissue.mask, points);
  const cv::Size2f size = cv::minAreaRect(points).size;
  const auto [breadth, length] = std::minmax(size.width, size.height);
  const double solidity =
      1.0 * cv::countNonZero(tissue.mask) / cv::countNonZero(hull_of(tissue.mask));
  const double symmetry = symmetry_of(tissue.density, spread_of(tissue.mask));
  return {kSolidity * solidity + kSymmetry * symmetry -
              kLength * std::max(0.0, (length + 1) / (breadth + 1) - kUsualLength),
          symmetry > kWholeSymmetry || solidity > kWholeSolidity ? kLeadOfWhole : 0};
}

}  // namespace jetmatch
