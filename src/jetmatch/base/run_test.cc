#include "jetmatch/base/run.h"

#include <gmock/gmock.h>
#include <algorithm>
#include <opencv2/core.hpp>
#include <vector>

namespace jetmatch {
namespace {

TEST(Run, DoesEachItemOnceAndStopsWhenCancelled) {
  jetmatch::Run run;
  std::vector<int> visits(100);
  std::size_t most_done = 0;
  run.on_progress = [&](std::string_view, std::size_t done, std::size_t) {
    most_done = std::max(most_done, done);
  };
  run.for_each("counting", visits.size(), [&](std::size_t i) { ++visits[i]; });
  EXPECT_THAT(visits, testing::Each(1));
  EXPECT_EQ(most_done, visits.size());
  EXPECT_THROW(run.for_each(visits.size(), [&](std::size_t) { run.cancel(); }), Cancelled);
}

TEST(Run, LeavesOpenCvsThreadsAsItFoundThem) {
  const auto parts_of_a_loop = [] {
    std::atomic<int> parts = 0;
    cv::parallel_for_({0, 1000}, [&](const cv::Range&) { ++parts; });
    return parts.load();
  };
  cv::setNumThreads(2);
  jetmatch::Run().for_each(4, [&](std::size_t) { EXPECT_EQ(parts_of_a_loop(), 1); });
  EXPECT_GT(parts_of_a_loop(), 1);
}

}  // namespace

}  // namespace jetmatch
