#include "jetmatch/ingest/pyramids.h"

#include <gmock/gmock.h>
#include <opencv2/imgproc.hpp>
#include "jetmatch/ingest/read_sections.h"
#include "jetmatch/io/atomic_file.h"
#include "jetmatch/io/scratch_test.h"

namespace jetmatch {
namespace {

TEST(Pyramids, ASectionOfASlideShowsItselfAloneAtAnyLevel) {
  // Slanted ovals, each of which reaches into the next one's box.
  cv::Mat1b slide(400, 900, std::uint8_t{0});
  for (const int i : {0, 1, 2}) {
    cv::ellipse(slide, {220 + 230 * i, 190 + 10 * i}, {190, 60}, 45, 0, 360, i == 1 ? 120 : 200,
                cv::FILLED);
  }
  cv::Mat1b grain(slide.size());
  cv::randu(grain, 0, 10);
  const Scratch scratch;
  write_file(scratch / "slide.png", encode_png(slide + grain));
  jetmatch::Run run;
  const SectionList list = read_sections({{scratch / "slide.png"}}, {}, run, [](auto&, auto&) {});
  ASSERT_EQ(list.sections.size(), 3);
  const Section& second = list.sections[1];
  ASSERT_GT(cv::countNonZero(slide(second.box) == 200), 0);
  for (const int level : {0, 2}) {
    const Image seen = second.anatomy.read({{}, second.anatomy.size(level)}, level);
    EXPECT_EQ(cv::countNonZero(seen > 150), 0);
    EXPECT_NEAR(cv::countNonZero(seen > 65) << 2 * level, cv::countNonZero(slide == 120), 1500);
  }
}

}  // namespace

}  // namespace jetmatch
