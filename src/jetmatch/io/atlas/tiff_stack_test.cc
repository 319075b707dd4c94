#include "jetmatch/io/atlas/tiff_stack.h"

#include <gmock/gmock.h>

#include <opencv2/core.hpp>

#include "jetmatch/io/box_reader.h"
#include "jetmatch/io/scratch_test.h"

namespace jetmatch {
namespace {

// Regions of many tiles each, and a lone pixel at the very end of a tile.
cv::Mat1i labels_in(const cv::Rect& box) {
  cv::Mat1i labels(box.size(), 7);
  const auto paint = [&](const cv::Rect& region, int id) {
    if (const cv::Rect part = region & box; !part.empty()) labels(part - box.tl()) = id;
  };
  paint({100, 50, 500, 300}, 70'000);
  paint({14'000, 13'900, 900, 900}, 3);
  paint({767, 127, 1, 1}, 5);
  return labels;
}

TEST(TiffStack, ALargeLabelImageComesBackFromItsTiles) {
  const Scratch scratch;
  write_tiff_stack(scratch / "a.tif", {{14'203, 14'101}}, [](int, cv::Range rows) {
    return labels_in({0, rows.start, 14'203, rows.size()});
  });
  BoxReader reader({scratch / "a.tif", "a.tif"});
  EXPECT_TRUE(reader.is_tiled());
  for (const cv::Rect& box : {cv::Rect(0, 0, 900, 500), cv::Rect(13'703, 13'701, 500, 400)})
    EXPECT_EQ(cv::countNonZero(cv::Mat1i(reader.read(box)) != labels_in(box)), 0);
}

}  // namespace
}  // namespace jetmatch
