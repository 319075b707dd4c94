#include "jetmatch/placement/fit_warp.h"

#include <gmock/gmock.h>
#include <cmath>
#include "jetmatch/atlas/phantom_test.h"
#include "jetmatch/image/resample.h"

namespace jetmatch {
namespace {

TEST(FitWarp, TakesOutMostOfAKnownBend) {
  Bend bend{Lattice::covering(kPhantomPicture, 8)};
  for (const PixelPoint p : bend.lattice.nodes())
    bend.shifts.push_back({4 * std::sin(p.y / 35), 3 * std::cos(p.x / 40)});
  const Plane plane = phantom_plane(5600);
  const Image picture =
      resampled(phantom_picture(plane), {}, mapping_of({.bend = bend}), {}, kPhantomPicture);
  jetmatch::Run run;
  const Mapping found =
      fit_warp({phantom(), CuttingPlane::kCoronal},
               Specimen::of_section(picture, picture.size()).value(), {plane}, run);
  double before = 0;
  double after = 0;
  for (const PixelPoint p : Lattice{{55, 45}, {10, 10}, 10, 8}.nodes()) {
    before += length(bend(p) - p);
    after += length(bend(p) - found(p));
  }
  EXPECT_LT(after, 0.3 * before);
  EXPECT_EQ(found.as_mesh(kPhantomPicture).folded_cells(), 0);
}

}  // namespace

}  // namespace jetmatch
