#include "jetmatch/ingest/inputs.h"

#include <gmock/gmock.h>

#include <algorithm>

#include "jetmatch/io/atomic_file.h"
#include "jetmatch/io/scratch_test.h"

namespace jetmatch {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::vector<std::string> names_of(const std::vector<ImageSource>& sources) {
  std::vector<std::string> names(sources.size());
  std::ranges::transform(sources, names.begin(), &ImageSource::name);
  return names;
}

TEST(ListImages, GivesEachImageOnceUnderANameOfItsOwn) {
  const Scratch scratch;
  for (const char* name :
       {"a/s10.PNG", "a/S2.tif", "a/sub/s1.jpg", "a/.hidden.png", "a/notes.txt", "b/S2.tif"}) {
    write_file(scratch / name, "");
  }
  std::filesystem::create_directory_symlink(scratch / "a", scratch / "a/sub/loop");
  EXPECT_THAT(names_of(list_images({{scratch / "a"}, {scratch / "a/../a/s10.PNG"}})),
              ElementsAre("S2.tif", "s10.PNG", "sub/s1.jpg"));
  const auto both = list_images({{scratch / "a"}, {scratch / "b/"}});
  EXPECT_THAT(names_of(both), ElementsAre("a/S2.tif", "s10.PNG", "sub/s1.jpg", "b/S2.tif"));
  EXPECT_THAT(group_by_folder(both),
              ElementsAre(ElementsAre(0, 1), ElementsAre(2), ElementsAre(3)));
}

TEST(ListImages, RefusesNoneAndTooMany) {
  const Scratch scratch;
  EXPECT_THAT(error_of([&] { return list_images({{scratch / "."}}); }),
              HasSubstr("there is no image in"));
  const std::vector<ImageSource> many(kMaxInputs + 1, {.pixels = cv::Mat1b(1, 1)});
  EXPECT_THAT(error_of([&] { return list_images(many); }), HasSubstr("limit of 100000"));
}

}  // namespace
}  // namespace jetmatch
