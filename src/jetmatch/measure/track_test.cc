#include <gmock/gmock.h>

#include "jetmatch/atlas/phantom_test.h"
#include "jetmatch/measure/clicked_track.h"
#include "jetmatch/measure/dye_tracks.h"

namespace jetmatch {
namespace {

using Points = std::vector<TrackPoint>;

TrackLine random_line(cv::RNG& random) {
  const MicronPoint tip{random.uniform(4500., 6500.), 4500, random.uniform(3500., 5500.)};
  return TrackLine::through(
      tip, tip + MicronPoint{random.uniform(-0.4, 0.4), -1, random.uniform(-0.4, 0.4)});
}

// From the tip, which is the line's origin, upwards.
Points clicks_on(const TrackLine& line, int count, double sd_um, cv::RNG& random) {
  Points points;
  for (int i = 0; i < count; ++i) {
    const MicronPoint slip{random.gaussian(sd_um), 0, random.gaussian(sd_um)};
    points.push_back({line.at(3000.0 * i / count) + slip});
  }
  return points;
}

TEST(ClickedTrack, IgnoresStraysAndEntersAtTheSurface) {
  cv::RNG random(1);
  const Labels& labels = phantom().labels;
  for (int trial = 0; trial < 10; ++trial) {
    const TrackLine up = random_line(random);
    Points points = clicks_on(up, 12, 0, random);
    for (int i = 0; i < 4; ++i)
      points.push_back({up.at(random.uniform(-900., 3000.)) + MicronPoint{0, 0, 500.0 + 400 * i}});
    const Track track = track_through(points, phantom()).value();
    EXPECT_EQ(track.strays, 4);
    EXPECT_LT(length(track.tip() - up.origin), 0.1);
    EXPECT_LT(length(track.line.direction + up.direction), 1e-4);
    EXPECT_NE(labels.at(track.entry()), kOutside);
    EXPECT_EQ(labels.at(track.line.at(-10)), kOutside);

    double end = 0;
    for (const RegionRun& run : runs_along(track.line, track.length_um, labels)) {
      EXPECT_EQ(run.from_um, std::exchange(end, run.to_um));
      EXPECT_EQ(run.region, labels.at(track.line.at((run.from_um + run.to_um) / 2)));
    }
    EXPECT_DOUBLE_EQ(end, track.length_um);
  }
}

TEST(ClickedTrack, ALevelOneEntersAtTheNearerSide) {
  for (const double side : {-1, 1}) {
    const MicronPoint tip = phantom().centre() + MicronPoint{0, 0, side * 1000};
    const Points points{{tip}, {tip + MicronPoint{0, 100, side * 2000}}};
    EXPECT_LT(length(track_through(points, phantom()).value().tip() - tip), 0.1);
  }
}

TEST(ClickedTrack, ShanksArePartedAndARoughTrackIsNot) {
  cv::RNG random(2);
  for (int trial = 0; trial < 10; ++trial) {
    TrackLine line = random_line(random);
    EXPECT_EQ(split_by_line(clicks_on(line, 25, 90, random)).size(), 1);
    Points points;
    for (int shank = 0; shank < 4; ++shank, line.origin.ml += 250) {
      const Points own = clicks_on(line, 10, 15, random);
      points.insert(points.end(), own.begin(), own.end());
    }
    EXPECT_THAT(split_by_line(points),
                testing::AllOf(testing::SizeIs(4), testing::Each(testing::SizeIs(10))));
  }
}

TEST(DyeTracks, ALineFromTheSurfaceIsOneButASheetOrABuriedStreakIsNot) {
  SectionPlanes planes;
  for (std::size_t i = 0; i < 30; ++i) planes[i] = phantom_plane(4000 + 100.0 * i);
  const auto found_in = [&](std::size_t first, std::size_t last, double top_um) {
    Points ridges;
    for (std::size_t i = first; i <= last; ++i) {
      for (double dv = top_um; dv <= 4500; dv += 20)
        ridges.push_back({.point = {4000 + 100.0 * i, dv, 4000}, .section = i, .contrast = 6});
    }
    jetmatch::Run run;
    return find_dye_tracks(ridges, planes, phantom(), run);
  };
  const std::vector<Track> tracks = found_in(15, 15, 700);
  ASSERT_EQ(tracks.size(), 1);
  EXPECT_LT(length(tracks[0].tip() - MicronPoint{5500, 4500, 4000}), 20);
  EXPECT_THAT(found_in(15, 15, 3000), testing::IsEmpty());
  EXPECT_THAT(found_in(3, 27, 700), testing::IsEmpty());
}

}  // namespace
}  // namespace jetmatch
