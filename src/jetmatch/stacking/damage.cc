#include "jetmatch/stacking/damage.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "jetmatch/series/chain.h"

namespace jetmatch::serial {
namespace {

// Sections are compared at this diameter, in pixels.
constexpr double kDiameter = 80;
// A pixel is out of place if its shade is this far beyond all that either neighbour shows nearby.
constexpr double kNotableShade = 0.35 * kTissueShade;
// Damage covers at least this share of a section, and this many times the share that is usual in
// that part of the series, which is large where stains alternate or sections are far apart.
constexpr double kLeastDamage = 0.01;
constexpr double kTimesUsual = 4;

// An end section has no neighbour beyond it to vouch for a real change of anatomy.
constexpr double kEndAllowance = 5;

double share_out_of_place(const Series& series, std::span<const Piece> poses, int section) {
  const int middle = std::clamp(section, 1, series.size() - 2);
  double diameter = 0;
  cv::Rect2d box;
  for (int i = middle - 1; i <= middle + 1; ++i) {
    const Affine2& to_frame = poses[i].affine;
    diameter =
        std::max(diameter, series.slices[i].diameter * std::sqrt(std::abs(to_frame.determinant())));
    box |= series.slices[i].bounds(to_frame);
  }
  const double pixel = diameter / kDiameter;
  const cv::Rect window = mapped_box(box, Affine2::scaling(1 / pixel, 1 / pixel));

  Image own;
  Image darkest(window.size(), 255);
  Image brightest(window.size(), 0);
  for (int i = middle - 1; i <= middle + 1; ++i) {
    const Image seen = render(series.slices[i], series.shade(i), poses[i], window, pixel);
    if (i == section) {
      own = seen;
    } else {
      seen.copyTo(darkest, seen < darkest);
      seen.copyTo(brightest, seen > brightest);
    }
  }
  const int area = cv::countNonZero(Mask(brightest > kNotableShade));
  cv::erode(darkest, darkest, {});
  cv::dilate(brightest, brightest, {});
  const Mask out_of_place = (darkest - own > kNotableShade) | (own - brightest > kNotableShade);
  return std::min(1.0, cv::countNonZero(out_of_place) / (area + 1.0));
}

}  // namespace

std::vector<double> find_damage(const Series& series, std::span<const Piece> poses, Run& run) {
  const int count = series.size();
  std::vector<double> damage(count);
  if (count < 3) return damage;
  std::vector<double> shares(count);
  run.for_each(count, [&](std::size_t i) {
    shares[i] = share_out_of_place(series, poses, static_cast<int>(i));
  });
  for (int i = 0; i < count; ++i) {
    const double usual = usual_near(shares, i);
    const double allowance = i == 0 || i == count - 1 ? kEndAllowance : 1;
    if (shares[i] > allowance * std::max(kLeastDamage, kTimesUsual * usual)) damage[i] = shares[i];
  }
  return damage;
}

}  // namespace jetmatch::serial
