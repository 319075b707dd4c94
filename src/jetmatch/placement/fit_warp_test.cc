#include "jetmatch/placement/fit_warp.h"

#include <gmock/gmock.h>
#include <array>
#include <cmath>
#include <span>
#include "jetmatch/atlas/phantom_test.h"
#include "jetmatch/image/resample.h"
#include "jetmatch/placement/mend.h"
#include "jetmatch/registration/motion.h"

#include "jetmatch/image/tissue.h"

namespace jetmatch {
namespace {

const Plane kPlane = phantom_plane(5600);
const Lattice kInside{{55, 45}, {10, 10}, 10, 8};

const AtlasViews& views() {
  static const AtlasViews made(phantom(), CuttingPlane::kCoronal);
  return made;
}

Warp warp_of(const Specimen& specimen, const Mapping& pieces = {},
             std::span<const Landmark> landmarks = {}) {
  Warper warper(views());
  const WarpTask task{specimen, pieces, {kPlane}, landmarks};
  const RoughWarp rough = warper.rough(task);
  return warper.fine(task, rough, rough.tints, kPhantomPicture);
}

Specimen specimen_of(const Image& picture, const Contours& damage = {}) {
  return Specimen::of_section(picture, picture.size(), {damage}).value();
}

Bend waves() {
  Bend bend{Lattice::covering(kPhantomPicture, 8)};
  for (const PixelPoint p : bend.lattice.nodes())
    bend.shifts.push_back({4 * std::sin(p.y / 35), 3 * std::cos(p.x / 40)});
  return bend;
}

// In pixels, over the middle of the phantom.
template <class Truth>
double mean_miss(const Mapping& found, const Truth& truth) {
  double sum = 0;
  for (const PixelPoint p : kInside.nodes()) sum += length(truth(p) - found(p));
  return sum / kInside.size();
}

TEST(Warper, TakesOutMostOfAKnownBend) {
  const Bend bend = waves();
  const Warp warp = warp_of(specimen_of(
      resampled(phantom_picture(kPlane), {}, mapping_of({.bend = bend}), {}, kPhantomPicture)));
  EXPECT_LT(mean_miss(warp.mapping, bend), 0.2 * mean_miss({}, bend));
  EXPECT_EQ(warp.mapping.pieces[0].mesh.folded_cells(), 0);
  EXPECT_LT(warp.unmatched_share, 0.05);
}

TEST(Warper, FollowsAPieceThatTheMenderPutsBack) {
  const Affine2 adrift = Affine2::translation({14, 5}) * map_of({to_radians(8)}, {115, 80});
  Image rest = phantom_picture(kPlane);
  Image piece = rest.clone();
  rest.colRange(115, 200) = 0;
  piece.colRange(0, 115) = 0;
  const Specimen specimen = specimen_of(rest + warped(piece, adrift.inverse(), kPhantomPicture));
  const Warp warp = warp_of(specimen, Mender(specimen).by_edges().value().pieces);
  for (const PixelPoint p : {PixelPoint{119, 50}, {140, 80}, {155, 100}})
    EXPECT_LT(length(warp.mapping(adrift(p)) - p), 1.2);
  EXPECT_LT(length(warp.mapping({110, 80}) - PixelPoint{110, 80}), 1.2);
  EXPECT_FALSE(encloses(warp.tissue, {122, 80}));
}

TEST(Warper, PassesThroughALandmark) {
  const std::array landmarks = {Landmark{{80, 70}, kPlane({84, 67})}};
  const Warp warp = warp_of(specimen_of(phantom_picture(kPlane)), {}, landmarks);
  EXPECT_LT(length(warp.mapping({80, 70}) - PixelPoint{84, 67}), 0.4);
  EXPECT_LT(length(warp.mapping({130, 100}) - PixelPoint{130, 100}), 1);
}

TEST(Warper, IsMisledByShiftedTissueUnlessItIsMarkedAsDamage) {
  const Image sound = phantom_picture(kPlane);
  Image picture = sound.clone();
  sound({63, 52, 50, 50}).copyTo(picture({60, 50, 50, 50}));
  const Contours damage{{{57, 47}, {113, 47}, {113, 103}, {57, 103}}};
  const PixelPoint within{85, 75};
  EXPECT_GT(length(warp_of(specimen_of(picture)).mapping(within) - within), 2.5);
  EXPECT_LT(length(warp_of(specimen_of(picture, damage)).mapping(within) - within), 1);
}

TEST(Warper, SaysWhereTheSectionIsUnlikeTheAtlas) {
  Image picture = phantom_picture(kPlane);
  const cv::Rect foreign(45, 45, 50, 70);
  Image noise(foreign.size());
  cv::RNG(1).fill(noise, cv::RNG::NORMAL, 1, 2);
  Image(cv::max(blurred(noise, 2), 0.4)).copyTo(picture(foreign));
  const Warp warp = warp_of(specimen_of(picture));
  EXPECT_TRUE(encloses(warp.unmatched, {70, 80}));
  EXPECT_FALSE(encloses(warp.unmatched, {135, 80}));
  EXPECT_GT(warp.error.at({70, 80}).value(), 1.5 * warp.error.at({135, 80}).value());
}

TEST(Mount, LeavesNoSliverBehindBetweenTwoPieces) {
  const Specimen specimen = specimen_of(phantom_picture(kPlane));
  const auto strip = [](double left, double right) {
    return Piece{.affine = Affine2::translation({0, 10}),
                 .mask = {{{left, 0}, {right, 0}, {right, 160}, {left, 160}}}};
  };
  const Mount mount(views(), specimen, {{{}, strip(100, 129.5), strip(130.5, 200)}}, {kPlane});
  const PixelPoint moved = mount.to_image()(mount.moved(mount.to_image().inverse()({130, 80}), {}));
  EXPECT_LT(length(moved - PixelPoint{130, 90}), 1e-6);
}

TEST(Restainer, DrawsWhatOnlyTheCloseReferencesShow) {
  Reference close{"stripes", {{{112, 72, 92}, {100, 100, 100}, {50, 50, 50}}}};
  for (std::size_t i = 0; i < close.volume.grid.size(); ++i)
    close.volume.voxels.push_back(i / 2 % 2 == 0 ? 0.5F : 1.5F);
  const Image section = compressed(cut(close.volume, kPlane, kPhantomPicture));
  const auto misfit = [&](const AtlasViews& with) {
    const Image picture = Restainer(with, kPlane, kPhantomPicture)
                              .like(section, Image(kPhantomPicture, 1.0F), {}, false)
                              .picture;
    const cv::Rect middle(70, 60, 60, 40);
    return cv::norm(resized(picture, kPhantomPicture)(middle), section(middle));
  };
  EXPECT_LT(misfit({phantom(), CuttingPlane::kCoronal, {close}}), 0.5 * misfit(views()));
}

TEST(Mount, GivesThePositionsThatItMovesEachPixelTo) {
  const Specimen specimen = specimen_of(phantom_picture(kPlane));
  const Mapping pieces{{{},
                        {.affine = map_of({0.1}, {150, 80}),
                         .mask = {{{120, 0}, {200, 0}, {200, 160}, {120, 160}}}}}};
  const Mount mount(views(), specimen, pieces, {kPlane});
  Bend bend{{{}, {16, 16}, mount.size().width / 16 + 1, mount.size().height / 16 + 1}};
  cv::RNG random(1);
  for (int i = 0; i < bend.lattice.size(); ++i)
    bend.shifts.push_back({random.gaussian(2), random.gaussian(2)});
  for (const int shrink : {1, 4}) {
    const cv::Mat2f positions = mount.positions(bend, shrink);
    for (int i = 0; i < 500; ++i) {
      const cv::Point pixel(random.uniform(0, positions.cols), random.uniform(0, positions.rows));
      const PixelPoint found{positions(pixel)[0] + 0.5, positions(pixel)[1] + 0.5};
      ASSERT_LT(length(shrink * found -
                       mount.moved(shrink * PixelPoint{pixel.x + 0.5, pixel.y + 0.5}, bend)),
                1e-3);
    }
  }
}

}  // namespace

}  // namespace jetmatch
