#include "jetmatch/base/run.h"

#include <gmock/gmock.h>
#include <algorithm>
#include <opencv2/core.hpp>
#include <thread>
#include <vector>

#include "jetmatch/base/cancellation.h"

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

TEST(Run, AnInnerLoopNeverReturnsHalfDoneWhenAnotherItemFails) {
  jetmatch::Run run;
  std::atomic<int> visits = 0;
  const auto nap = [] { std::this_thread::sleep_for(std::chrono::milliseconds(1)); };
  const auto item = [&](std::size_t i) {
    for (int naps = 0; i == 1 && visits == 0 && naps < 100; ++naps) nap();
    if (i == 1) throw std::runtime_error("failed");
    run.for_each(60, [&](std::size_t) {
      ++visits;
      nap();
    });
    EXPECT_EQ(visits, 60);
  };
  EXPECT_THROW(run.for_each(2, item), std::runtime_error);
}

TEST(Run, IsHeardByCodeThatWasNotGivenIt) {
  jetmatch::Run run;
  const auto item = [&](std::size_t) {
    run.cancel();
    stop_if_cancelled();
  };
  EXPECT_THROW(run.for_each(1, item), Cancelled);
  EXPECT_NO_THROW(stop_if_cancelled());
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
