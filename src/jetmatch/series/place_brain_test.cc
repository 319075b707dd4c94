#include "jetmatch/series/place_brain.h"

#include <gmock/gmock.h>
#include "jetmatch/atlas/phantom_test.h"
#include "jetmatch/registration/motion.h"
#include "jetmatch/series/series.h"

namespace jetmatch {
namespace {

constexpr Tilt kTilt{2, -3};

double true_depth_um(std::size_t index) { return 3800 + 700.0 * static_cast<double>(index); }

class PlacedBrain : public testing::Test {
 protected:
  void SetUp() override {
    Specimens specimens(false);
    for (std::size_t i = 0; i < 6; ++i) {
      const Image picture = phantom_picture(phantom_plane(true_depth_um(i), kTilt));
      Section section{
          .file_size = picture.size(), .box = {{}, picture.size()}, .nr = i + 1, .key = i};
      section.anatomy = {picture.size(), [=](const cv::Rect& box, int side) {
                           return shrunk_to(picture(box), side);
                         }};
      specimens.add(brain_.sections.emplace_back(section), picture);
    }
    brain_.placements.resize(6);
    brain_.series.resize(1);
    place(brain_, specimens, placer_);
  }

  static const Album& album(const AtlasViews& views, jetmatch::Run& run) {
    static const Album built = build_album(views, run);
    return built;
  }

  [[nodiscard]] double depth_um(std::size_t i) const {
    return views_.depth_of(brain_.placements[i].plane);
  }

  jetmatch::Run run_;
  AtlasViews views_{phantom(), CuttingPlane::kCoronal};
  Placer placer_{views_, album(views_, run_), run_};
  Brain brain_;
};

TEST_F(PlacedBrain, HasTheTrueDepthsAngleAndSpacing) {
  for (std::size_t i = 0; i < 6; ++i) {
    EXPECT_EQ(brain_.placements[i].status, Status::kOk) << brain_.placements[i].note;
    EXPECT_NEAR(depth_um(i), true_depth_um(i), 60);
  }
  EXPECT_NEAR(brain_.series[0].spacing_um.value(), 700, 20);
  EXPECT_NEAR(brain_.series[0].tilt.value().ml_deg, kTilt.ml_deg, 0.7);
  EXPECT_NEAR(brain_.series[0].tilt.value().dv_deg, kTilt.dv_deg, 0.7);
}

TEST_F(PlacedBrain, RefitsOneSectionAsItsCorrectionSaysAndBackAgain) {
  const double neighbour_um = depth_um(3);
  Correction& correction = brain_.sections[2].correction;
  correction = {.depth_um = 5500};
  refit(brain_, 2, placer_);
  EXPECT_NEAR(depth_um(2), 5500, 1);
  correction = {.exclude = true};
  refit(brain_, 2, placer_);
  EXPECT_EQ(brain_.placements[2].status, Status::kExcluded);
  correction = {};
  refit(brain_, 2, placer_);
  EXPECT_EQ(brain_.placements[2].status, Status::kOk);
  EXPECT_NEAR(depth_um(2), true_depth_um(2), 60);
  EXPECT_NEAR(tilt_of(views_.cut_of(brain_.placements[2].plane)).dv_deg,
              brain_.series[0].tilt->dv_deg, 1e-6);
  EXPECT_EQ(depth_um(3), neighbour_um);
}

TEST_F(PlacedBrain, PlacesALoneMemberThatIsTurned) {
  const Affine2 turn = map_of({to_radians(20)}, {100, 80});
  const Image picture = phantom_picture(phantom_plane(6000) * turn);
  const Specimen specimen = Specimen::of_section(picture, picture.size()).value();
  const Plane found = place_series(placer_, {{&specimen}}).placements.at(0).plane;
  EXPECT_NEAR(views_.depth_of(found), 6000, 60);
  EXPECT_NEAR(pose_of(found, CuttingPlane::kCoronal).rotation_deg, 20, 1);
}

}  // namespace

}  // namespace jetmatch
