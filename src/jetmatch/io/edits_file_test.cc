#include "jetmatch/io/edits_file.h"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "jetmatch/io/scratch_test.h"

namespace jetmatch {
namespace {

Edit edit_at(std::int64_t time, const std::string& name = "a.tif") {
  Section section{.source = {.name = name},
                  .scan = {.file = name, .digest = "1234"},
                  .file_size = {200, 100},
                  .box = {0, 0, 200, 100},
                  .by_hand = true,
                  .edited_at = time};
  return {"mouse",
          {.plane = CuttingPlane::kSagittal, .hemisphere = Hemisphere::kRight},
          {section},
          {{.status = Status::kOk, .plane = {{1, 2, 3}, {0, 0, 10}, {0, 10, 0}}}}};
}

RC_GTEST_PROP(EditsFile, GivesBackEveryNumberAsItWas, ()) {
  const auto number = [] { return *rc::gen::inRange(0, 700'000) / 7001.0; };
  Edit edit = edit_at(*rc::gen::inRange<std::int64_t>(1, std::int64_t{1} << 50), "\"µ\n</a>.tif");
  Section& section = edit.sections[0];
  section.correction = {.accept = true, .depth_um = number()};
  section.landmarks = {{{number(), number()}, {number(), number(), number()}}};
  section.marks = {{{"cFos", {number(), number()}, false}},
                   {{"cFos", std::nullopt, 1 + number(), 5}},
                   {{"probe", {number(), number()}}}};
  edit.fits[0].plane.origin.ap = number();
  const Scratch scratch;
  EditsFile file(scratch / "");
  file.put(edit);
  file.write(FolderLock(scratch / ""));

  const EditsFile again(scratch / "");
  const Edit& read = again.edits()[0];
  const Section& back = read.sections[0];
  RC_ASSERT(read.time() == edit.time() && back.source.name == section.source.name && back.by_hand);
  RC_ASSERT(read.options.plane == edit.options.plane &&
            read.options.hemisphere == edit.options.hemisphere);
  RC_ASSERT(back.correction.depth_um == section.correction.depth_um);
  RC_ASSERT(back.landmarks[0].point == section.landmarks[0].point);
  RC_ASSERT(back.marks.cells == section.marks.cells && back.marks.tracks == section.marks.tracks);
  RC_ASSERT(back.marks.tunings == section.marks.tunings);
  RC_ASSERT(read.fits[0].plane.origin == edit.fits[0].plane.origin);
}

TEST(EditsFile, KeepsTheLatestEditOfEachPicture) {
  EditsFile file({});
  EXPECT_TRUE(file.put(edit_at(5)));
  EXPECT_FALSE(file.put(edit_at(4)));
  EXPECT_TRUE(file.put(edit_at(6)));
  EXPECT_TRUE(file.put(edit_at(1, "a copy.tif")));
  EXPECT_THAT(file.edits(), testing::ElementsAre(testing::Property(&Edit::time, 6),
                                                 testing::Property(&Edit::time, 1)));
}

}  // namespace
}  // namespace jetmatch
