#include "jetmatch/ingest/numbering.h"

#include <gmock/gmock.h>

namespace jetmatch {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using Names = std::vector<std::string>;

std::vector<std::optional<int>> numbers_of(const Names& names, const std::string& pattern = {}) {
  const Numbering numbering = number_sections(names, pattern);
  return numbering.usable ? numbering.numbers : std::vector<std::optional<int>>{};
}

TEST(Numbering, PrefersTheMarkedNumberThenTheLastThatCounts) {
  EXPECT_THAT(numbers_of({"a_s0218_79584253.jpg", "b_S2.png"}), ElementsAre(218, 2));
  EXPECT_THAT(numbers_of({"N100-02.40_3_0300.png", "N7-02.40_1_0020.jp2"}), ElementsAre(300, 20));
  EXPECT_THAT(numbers_of({"m1_04_10x_ch01.tif", "m1_12_10x_ch01.tif"}), ElementsAre(4, 12));
  EXPECT_THAT(numbers_of({"7_2024.tif", "9_2024.tif"}), ElementsAre(7, 9));
  EXPECT_THAT(numbers_of({"brain3/1.tif", "brain3/2.tif", "brain3/x.tif"}),
              ElementsAre(1, 2, std::nullopt));
  EXPECT_THAT(numbers_of({"5_of_9.tif", "6_of_8.tif"}, R"((\d+)_of)"), ElementsAre(5, 6));
}

TEST(Numbering, SaysWhenNamesGiveNoOrder) {
  for (const Names& names : {Names{"slide3_ch01.tif", "slide4_ch01.tif"}, Names{"a.tif", "b.tif"},
                             Names{"a1.tif", "a2.tif", "b1.tif", "b2.tif"},
                             Names{"20240101120000.tif", "20240101120500.tif"}}) {
    EXPECT_FALSE(number_sections(names).usable) << names[0];
    EXPECT_THAT(number_sections(names).explanation, HasSubstr("give no order"));
  }
  EXPECT_THROW(numbers_of({"a1.tif"}, "("), std::invalid_argument);
  EXPECT_THROW(numbers_of({"a1.tif"}, R"(sec(\d+))"), std::invalid_argument);
}

TEST(Numbering, GoesThroughWellsRowByRowAndPlateByPlate) {
  EXPECT_THAT(numbers_of({"x_B1.tif", "x_A2.tif", "x_A1.tif", "x_C2.tif"}),
              ElementsAre(3, 2, 1, 6));
  EXPECT_THAT(numbers_of({"p2_A01.png", "p1_B02.png", "p1_A01.png", "p10_A02.png"}),
              ElementsAre(5, 4, 1, 10));
}

TEST(Numbering, RunsOnFromSlideToSlide) {
  EXPECT_THAT(numbers_of({"b_2.czi - Scene #1", "b_1.czi - Scene #1", "b_1.czi - Scene #2",
                          "b_1.czi - Scene #3", "b_2.czi - Scene #2"}),
              ElementsAre(4, 1, 2, 3, 5));
  EXPECT_THAT(numbers_of({"slide1_1.tif", "slide1_2.tif", "slide4_1.tif", "slide4_2.tif"}),
              ElementsAre(1, 2, 7, 8));
  EXPECT_THAT(numbers_of({"a1.lif_scene1.ome.tif", "a1.lif_scene2.ome.tif", "a2.lif_scene1.ome.tif",
                          "a2.lif_scene2.ome.tif"}),
              ElementsAre(1, 2, 3, 4));
}

TEST(Numbering, TakesALeadingNumberWhereOnlyThatOrdersTheNames) {
  EXPECT_THAT(numbers_of({"01_nissl_1.png", "02_pv_1.png", "03_nissl_2.png", "04_pv_2.png"}),
              ElementsAre(1, 2, 3, 4));
}

TEST(Numbering, TellsAnimalsApartButNotSlidesOrARescan) {
  const auto series = [](const Names& names) { return series_by_name(names); };
  EXPECT_THAT(series({"m1_s1.tif", "m1_s2.tif", "m2_s7.tif"}), ElementsAre(0, 0, 1));
  EXPECT_THAT(series({"ko_s1.tif", "ko_s2.tif", "wt_s1.tif", "wt_s2.tif"}),
              ElementsAre(0, 0, 1, 1));
  EXPECT_THAT(series({"slide1_1.tif", "slide1_2.tif", "slide2_1.tif", "slide2_2.tif"}), Each(0));
  EXPECT_THAT(series({"a_s1.tif", "a_s2.tif", "a_s3.tif", "again_s3.tif"}), Each(0));
}

}  // namespace
}  // namespace jetmatch
