#include "jetmatch/stacking/align.h"

#include <gmock/gmock.h>
#include "jetmatch/atlas/phantom_test.h"

namespace jetmatch::serial {
namespace {

TEST(AlignSeries, UndoesTheTurnsAndShiftsOfMounting) {
  cv::RNG random(1);
  Series series;
  std::vector<Shade> shades;
  std::vector<Affine2> truths;
  for (int i = 0; i < 6; ++i) {
    truths.push_back(Affine2::translation({random.uniform(-5., 5.), random.uniform(-5., 5.)}) *
                     map_of({random.uniform(-0.3, 0.3)}, {100, 80}));
    const auto [slice, shade] =
        describe_slice(phantom_picture(phantom_plane(5400 + 40 * i) * truths[i]), kPhantomPicture);
    series.slices.push_back(slice);
    shades.push_back(shade);
  }
  series.shade = [&](std::size_t i) { return shades[i]; };
  for (const Model model : {Model::kRigid, Model::kElastic}) {
    jetmatch::Run run;
    const Alignment alignment = align_series(series, model, run);
    for (int i = 1; i < 6; ++i) {
      const PixelPoint p{70, 60};
      const auto in_stack = [&](int k) {
        return alignment.sections[k].pose(truths[k].inverse()(p));
      };
      EXPECT_LT(length(in_stack(i) - in_stack(0)), 1.5);
      EXPECT_EQ(alignment.sections[i].doubt, "");
    }
  }
}

}  // namespace

}  // namespace jetmatch::serial
