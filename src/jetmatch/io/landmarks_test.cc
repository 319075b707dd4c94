#include "jetmatch/io/landmarks.h"

#include <gmock/gmock.h>
#include "jetmatch/atlas/phantom_test.h"
#include "jetmatch/io/atomic_file.h"
#include "jetmatch/io/scratch_test.h"

namespace jetmatch {
namespace {

TEST(Landmarks, MustLieInOrNearTheBrain) {
  const Scratch scratch;
  const auto refusal = [&](const std::string& point) {
    write_file(scratch / "marks.csv",
               "file,x,y,ap_um,dv_um,ml_um\na,1,2,5600,3600,4600\na,3,4," + point);
    return error_of([&] { check_landmarks(scratch / "marks.csv", phantom()); });
  };
  // The brain's top is at 600.
  EXPECT_EQ(refusal("5600,400,4600"), "");
  for (const char* point : {"5.6,3.6,4.6", "224,144,184", "5600,3600,-4600", "1e300,0,0"}) {
    EXPECT_THAT(refusal(point), testing::ContainsRegex("marks.csv, line 3: .* outside the brain"));
  }
  EXPECT_NO_THROW(check_landmarks({}, phantom()));
}

}  // namespace

}  // namespace jetmatch
