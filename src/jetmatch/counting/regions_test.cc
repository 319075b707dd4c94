#include "jetmatch/counting/regions.h"

#include <gmock/gmock.h>
#include <map>
#include <memory>
#include "jetmatch/io/atomic_file.h"
#include "jetmatch/io/scratch_test.h"
#include "jetmatch/results/phantom_brain_test.h"

namespace jetmatch {
namespace {

TEST(Regions, CountsOnABrainThatWasNeverSaved) {
  const Scratch scratch;
  write_file(scratch / "cells.csv", "file,x,y\na.tif,60,70\na.tif,150,90\na.tif,151,90\n");
  jetmatch::Run run;
  const RegionsResult result = regions(
      {.points = {scratch / "cells.csv"}, .brain = std::make_shared<const Brain>(phantom_brain())},
      run);
  EXPECT_LT(length(result.tables.at(0).points.at(1).point - phantom_plane(5600)({140, 90})), 1e-6);
  std::map<bool, std::int64_t> by_side;
  for (const ZoneTotal& total : result.totals) by_side[is_right(total.zone)] += total.own_count;
  EXPECT_EQ(by_side, (std::map<bool, std::int64_t>{{false, 2}, {true, 1}}));
}

}  // namespace

}  // namespace jetmatch
