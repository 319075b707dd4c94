#include "jetmatch/io/image_file.h"

#include <gmock/gmock.h>
#include <rapidcheck.h>
#include <tiffio.h>

#include <opencv2/imgproc.hpp>

#include "jetmatch/io/atomic_file.h"
#include "jetmatch/io/box_reader.h"
#include "jetmatch/io/decode/tiff_description.h"
#include "jetmatch/io/scratch_test.h"

namespace jetmatch {
namespace {

using testing::ElementsAre;

cv::Mat random_pixels(cv::Size size, int type, int above) {
  cv::Mat pixels(size, type);
  cv::RNG(1).fill(pixels, cv::RNG::UNIFORM, 0, above);
  return pixels;
}

Image channel_of(const cv::Mat& pixels, int channel) {
  cv::Mat one;
  cv::extractChannel(pixels, one, channel);
  one.convertTo(one, CV_32F);
  return one;
}

// Each of `pages` is written as one strip of grey, with `bits` to a pixel.
void write_tiff(const std::filesystem::path& path, const std::vector<cv::Mat>& pages, int bits,
                int orientation = 1) {
  TIFF* tiff = TIFFOpen(path.c_str(), "w");
  for (const cv::Mat& page : pages) {
    TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, page.cols * page.elemSize() * 8 / bits);
    TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, page.rows);
    TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, bits);
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
    TIFFSetField(tiff, TIFFTAG_ORIENTATION, orientation);
    TIFFWriteEncodedStrip(tiff, 0, page.data, page.dataend - page.datastart);
    TIFFWriteDirectory(tiff);
  }
  TIFFClose(tiff);
}

TEST(ReadImage, ShrinksAnyBoxAsOpenCvDoes) {
  const Scratch scratch;
  const cv::Mat pixels = random_pixels({90, 70}, CV_16UC3, 65536);
  write_file(scratch / "a.png", encode_png(pixels));
  EXPECT_TRUE(rc::check([&] {
    const auto any = [](int least, int most) {
      return *rc::gen::resize(100, rc::gen::inRange(least, most + 1));
    };
    cv::Rect box(any(0, 40), any(0, 30), any(1, 50), any(1, 40));
    const ReadOptions options{any(0, 2), box, any(1, 60)};
    const Image read = read_image({scratch / "a.png"}, options);
    RC_ASSERT(std::max(read.cols, read.rows) ==
              std::min(options.longest_side, std::max(box.width, box.height)));
    Image expected;
    cv::resize(channel_of(pixels(box), *options.channel), expected, read.size(), 0, 0,
               cv::INTER_AREA);
    RC_ASSERT(cv::norm(read, expected, cv::NORM_INF) < 1);
  }));
}

TEST(ReadImage, TurnsByEachOrientationAndTakesBoxesAfterwards) {
  const Scratch scratch;
  const cv::Mat stored = (cv::Mat1b(2, 3) << 1, 2, 3, 4, 5, 6);
  // The top row of the picture, from the TIFF specification.
  const std::vector<std::vector<float>> top_rows{{1, 2, 3}, {3, 2, 1}, {6, 5, 4}, {4, 5, 6},
                                                 {1, 4},    {4, 1},    {6, 3},    {3, 6}};
  for (int orientation = 1; orientation <= 8; ++orientation) {
    write_tiff(scratch / "a.tif", {stored}, 8, orientation);
    const std::vector<float>& top = top_rows[orientation - 1];
    const Image read = read_image({scratch / "a.tif"});
    EXPECT_EQ(std::vector<float>(read.row(0)), top);
    EXPECT_EQ(describe_image({scratch / "a.tif"}).size, read.size());
    EXPECT_EQ(read_image({scratch / "a.tif"}, {.box = {0, 0, 2, 1}})(0, 1), top[1]);
    EXPECT_EQ(BoxReader({scratch / "a.tif"}).read({0, 0, 2, 1}).at<uchar>(0, 1), top[1]);
  }
}

TEST(ReadImage, UsesTheSmallestLevelThatServes) {
  const Scratch scratch;
  // The last page has another shape, as a slide's label does.
  write_tiff(
      scratch / "a.tif",
      {cv::Mat1b(120, 160, 1), cv::Mat1b(60, 80, 2), cv::Mat1b(30, 40, 3), cv::Mat1b(20, 20, 9)},
      8);
  for (const auto& [side, level] :
       {std::pair{0, 1}, {100, 1}, {80, 2}, {50, 2}, {40, 3}, {10, 3}}) {
    EXPECT_NEAR(read_image({scratch / "a.tif"}, {.longest_side = side})(1, 1), level, 1e-5) << side;
  }
}

TEST(ReadImage, UnpacksTwelveBits) {
  const Scratch scratch;
  write_tiff(scratch / "a.tif", {(cv::Mat1b(2, 3) << 0x12, 0x34, 0x56, 0xff, 0xf0, 0x01)}, 12);
  EXPECT_THAT(std::vector<float>(read_image({scratch / "a.tif"}).reshape(1, 1)),
              ElementsAre(0x123, 0x456, 0xfff, 1));
  EXPECT_EQ(describe_image({scratch / "a.tif"}).full_scale, 4095);
}

TEST(ReadImage, ShowsADrawingOnTheOppositeShade) {
  for (const int ink : {0, 255}) {
    cv::Mat4b drawing(40, 40, cv::Vec4b::all(0));
    cv::line(drawing, {0, 20}, {39, 20}, cv::Scalar(ink, ink, ink, 255), 3);
    const Image read = read_image({.pixels = drawing});
    EXPECT_EQ(read(20, 20), ink);
    EXPECT_EQ(read(5, 5), 255 - ink);
  }
}

TEST(ReadImage, ContinuesAPicturesOwnBackgroundIntoTransparentCorners) {
  cv::Mat4b turned(100, 100, cv::Vec4b::all(0));
  cv::circle(turned, {50, 50}, 48, {220, 220, 220, 255}, cv::FILLED);
  cv::circle(turned, {50, 50}, 30, {90, 90, 90, 255}, cv::FILLED);
  EXPECT_EQ(read_image({.pixels = turned})(1, 1), 220);
}

TEST(BoxReader, GivesExactPixelsInAnyOrder) {
  const Scratch scratch;
  const cv::Mat pixels = random_pixels({60, 900}, CV_16UC3, 65536);
  write_file(scratch / "a.png", encode_png(pixels));
  BoxReader reader({scratch / "a.png"});
  for (const cv::Rect box : {cv::Rect(5, 800, 50, 100), cv::Rect(0, 0, 9, 9)}) {
    EXPECT_EQ(cv::norm(reader.read(box), pixels(box), cv::NORM_INF), 0);
  }
  EXPECT_THAT(error_of([&] {
                return reader.read({0, 0, 61, 1});
              }),
              testing::HasSubstr("a.png: the box"));
}

TEST(TiffDescription, FindsEachChannelsPageInOme) {
  const auto ome = [](const std::string& order, const std::string& blocks) {
    return decode::parse_ome(
               "<OME UUID='u1'><Image><Pixels SizeC='2' SizeZ='3' SizeT='1' PhysicalSizeX='650' "
               "PhysicalSizeXUnit='nm' DimensionOrder='" +
                   order + "'><Channel Name='A'/><Channel Name='B'/>" + blocks +
                   "</Pixels></Image></OME>",
               6)
        .at(0);
  };
  EXPECT_THAT(ome("XYCZT", "").pages, ElementsAre(ElementsAre(0, 2, 4), ElementsAre(1, 3, 5)));
  EXPECT_THAT(ome("XYZCT", "<TiffData/>").pages,
              ElementsAre(ElementsAre(0, 1, 2), ElementsAre(3, 4, 5)));
  EXPECT_DOUBLE_EQ(ome("XYZCT", "").pixel_um.value().x, 0.65);
  const auto split = ome("XYZCT",
                         "<TiffData FirstC='0' FirstZ='1' IFD='0'><UUID>u0</UUID></TiffData>"
                         "<TiffData FirstC='1' FirstZ='1' IFD='5'><UUID>u1</UUID></TiffData>");
  EXPECT_THAT(split.pages, ElementsAre(ElementsAre(5)));
  EXPECT_THAT(split.channels, ElementsAre("B"));
}

}  // namespace
}  // namespace jetmatch
