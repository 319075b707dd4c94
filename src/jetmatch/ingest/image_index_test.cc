#include "jetmatch/ingest/image_index.h"

#include <gmock/gmock.h>

#include "jetmatch/io/atomic_file.h"
#include "jetmatch/io/scratch_test.h"

namespace jetmatch {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

ImageIndex index_of(const std::filesystem::path& folder, const std::vector<std::string>& names) {
  ImageIndex index;
  for (std::size_t i = 0; i < names.size(); ++i) {
    index.add(i, {folder / names[i], names[i]}, {.file = names[i]});
  }
  return index;
}

TEST(ImageIndex, FindsTheNamesThatAPersonMeans) {
  const ImageIndex index =
      index_of("/scans", {"a/s1.tif", "b/s1.tif", "b/Hjärna 2.ome.tif", "s3.png", "s3.tif"});
  EXPECT_THAT(index.find({"hja\u0308rna\u00a02"}).images, ElementsAre(2));
  EXPECT_THAT(index.find({"C:\\scans\\B\\S1.TIF"}).images, ElementsAre(1));
  EXPECT_THAT(index.find({"S3.TIF"}).images, ElementsAre(4));
  EXPECT_THAT(index.find({"C2-s3.tif"}).images, ElementsAre(4));
  EXPECT_THAT(index.find({"c/s1.tif"}).images, IsEmpty());
  EXPECT_THAT(index.find({"s1"}).doubt, HasSubstr("could be a/s1.tif or b/s1.tif"));
}

TEST(ImageIndex, AnotherAnimalsFolderIsNeverAMatch) {
  const ImageIndex index = index_of("/lab/m1/tiffs", {"s1.tif"});
  for (const char* own : {"m1/s1.tif", "D:/study/M1/s1.tif", "images/s1.tif"}) {
    EXPECT_THAT(index.find({own}).images, ElementsAre(0)) << own;
  }
  for (const char* other : {"m2/s1.tif", "/lab/m2/tiffs/s1.tif", "control/s1.tif"}) {
    EXPECT_TRUE(index.find({other}).contradicted) << other;
  }
  EXPECT_THAT(index.find_in_name_of("/tables/m1_s1.csv").images, ElementsAre(0));
  EXPECT_THAT(index.find_in_name_of("/tables/m2_s1.csv").images, IsEmpty());
}

TEST(ImageIndex, ContentDecidesWhereAPathLeadsToAFile) {
  const Scratch scratch;
  write_file(scratch / "m1/s1.tif", "ours");
  write_file(scratch / "m2/s1.tif", "ours");
  write_file(scratch / "images/s1.tif", "else");
  const ImageIndex index = index_of(scratch / "m1", {"s1.tif"});
  EXPECT_THAT(index.find({"m2/s1.tif", "", scratch / "."}).images, ElementsAre(0));
  EXPECT_THAT(index.find({"images/s1.tif", "", scratch / "."}).doubt, HasSubstr("other content"));
}

TEST(ImageIndex, TellsScenesApartByNameOrNumber) {
  ImageIndex index;
  for (const int i : {0, 1}) {
    const std::string scene = i == 0 ? "left" : "right";
    index.add(i, {"/a.tif", "a.tif - " + scene},
              {.file = "a.tif", .scene = scene, .scene_number = i + 1, .shares_file = true});
  }
  EXPECT_THAT(index.find({"A.tif - Right"}).images, ElementsAre(1));
  EXPECT_THAT(index.find({"a.tif", "2"}).images, ElementsAre(1));
  EXPECT_THAT(index.find({"a.tif"}).images, ElementsAre(0, 1));
  EXPECT_TRUE(index.find({"a.tif - label"}).contradicted);
}

}  // namespace
}  // namespace jetmatch
