#include "jetmatch/study/section_facts.h"

#include <gtest/gtest.h>

namespace jetmatch {
namespace {

TEST(SectionFacts, BregmaIsCountedInTheFlatSkull) {
  Atlas atlas;
  atlas.extent_um = {40'000, 20'000, 20'000};
  atlas.bregma = {14'492, 2'812, 9'609};
  atlas.pitch_deg = 6.49;
  // In the Waxholm volume lambda lies 211 voxels behind bregma and 24 above it. The line between
  // them is level in a flat skull, so a frontal section is square to it.
  const MicronPoint to_lambda = 39.0625 * MicronPoint{211, -24, 0};
  for (const double share : {0.0, 1.0, -0.5}) {
    const Plane plane{*atlas.bregma + share * to_lambda, {0, 0, -10}, {0.24, 2.11, 0}};
    EXPECT_NEAR(facts_of(plane, CuttingPlane::kCoronal, atlas).bregma_mm.value_or(99),
                -share * length(to_lambda) / 1000, 0.005);
  }
}

}  // namespace
}  // namespace jetmatch
