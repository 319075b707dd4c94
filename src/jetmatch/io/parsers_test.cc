// Our formats against known values, and our parsers against seeded damage.

#include <gmock/gmock.h>

#include "jetmatch/io/atomic_file.h"
#include "jetmatch/io/corrections.h"
#include "jetmatch/io/decode/tiff_description.h"
#include "jetmatch/io/fuzz_test.h"
#include "jetmatch/io/placement_file.h"
#include "jetmatch/io/scratch_test.h"
#include "jetmatch/io/series_file.h"

namespace jetmatch {
namespace {

using testing::HasSubstr;

const QuickNiiSpace kAllen{"ABA_Mouse_CCFv3_2017_25um.cutlas", {456, 528, 320}, {25, 25, 25}};

constexpr const char* kJson =
    R"({"target":"ABA_Mouse_CCFv3_2017_25um","target-resolution":[456.0,528,320],"slices":[
{"filename":"a&b_s004.png","nr":4,"width":1000,"height":800,
"anchoring":[480,300,340,-500,-20,0,0,-30,-380],"markers":[[500,400,520,390]]},{"filename":"c.png","anchoring":[NaN, NaN, NaN, NaN, NaN, NaN, NaN, NaN, NaN]}]})";

// With the bare ampersands that QuickNII leaves in names.
constexpr const char* kXml = R"(<?xml version='1.0' encoding='UTF-8'?>
<series target='ABA_Mouse_CCFv3_2017_25um.cutlas' target-resolution='456 528 320'>
<slice filename='a&b_s004.png' nr='4' width='1000' height='800'
anchoring='oy=300&ox=480&amp;oz=340&ux=-500&uy=-20&uz=0&vx=0&vy=-30&vz=-380'/>
<slice filename='c.png' anchoring=''/></series>)";

TEST(SeriesFile, JsonAndXmlGiveTheKnownPoint) {
  for (const std::string& text :
       {std::string(kJson), std::string(kXml), to_json(parse_series(kJson, ""))}) {
    const SeriesFile series = parse_series(text, "series");
    EXPECT_EQ(series.target, kAllen.target);
    EXPECT_EQ(series.target_size, kAllen.size);
    EXPECT_EQ(series.slices.at(0).filename, "a&b_s004.png");
    EXPECT_LT(
        length(plane_of(series.slices[0], kAllen)({300, 400}) - MicronPoint{6225, 4250, 8250}),
        1e-6);
    EXPECT_FALSE(series.slices.at(1).anchoring);
  }
}

PlacementFile example_placement(const Scratch& scratch) {
  Section section{.source = {scratch / "in/a.tif", "a.tif"},
                  .file_size = {90, 70},
                  .box = {5, 5, 80, 60},
                  .nr = 7};
  section.channel_files = {{section.source, "DAPI"}};
  section.correction.mirrored = true;
  const Plane plane{{5000.125, 900, 10000}, {0.5, 1, -11}, {-0.8, 10, 2}};
  PlacementFile file{
      {.options = {.spacing_um = 50.5, .mirror = true, .channel = "x"},
       .sections = {section},
       .placements = {{.status = Status::kCheck,
                       .note = "torn",
                       .plane = plane,
                       .mapping = mapping_of({.mesh = Mesh(80, 60, {{{40, 30}, {42, 29}}})}),
                       .candidates = {{100, 0.5, plane}},
                       .profile = {50, 100, {0.25, 0.5}},
                       .votes = {{1, 2, 300}},
                       .tissue = {{{1, 1}, {9, 1}, {9, 9}}}}},
       .series = {{Tilt{1, 2}, -50}}}};
  file.exports = {{"a_s007.jpg", "", 7}};
  return file;
}

TEST(PlacementFile, ComesBackWholeAndFollowsAMove) {
  const Scratch scratch;
  write_file(scratch / "in/a.tif", "");
  const std::string text = to_json(example_placement(scratch), scratch / "out");
  write_file(scratch / "out/placement.json", text);
  const PlacementFile read = read_placement_file(scratch / "out/placement.json");
  EXPECT_EQ(to_json(read, scratch / "out"), text);
  EXPECT_NEAR(read.placements.at(0).mapping({42, 29}).x, 40, 1e-9);

  std::filesystem::create_directory(scratch / "moved");
  for (const std::string name : {"in", "out"})
    std::filesystem::rename(scratch / name, scratch / "moved" / name);
  EXPECT_TRUE(std::filesystem::equivalent(
      read_placement_file(scratch / "moved/out/placement.json").sections.at(0).source.path,
      scratch / "moved/in/a.tif"));
}

TEST(PlacementFile, RefusesANewerVersionByName) {
  const Scratch scratch;
  write_file(scratch / "p.json", R"({"format": "jetmatch placement", "version": 6})");
  EXPECT_THAT(error_of([&] { return read_placement_file(scratch / "p.json"); }),
              HasSubstr("p.json has format version 6"));
}

TEST(Fuzz, SeriesFiles) {
  for (const char* sample : {kJson, kXml}) {
    fuzz(sample, "theirs.json", [](const std::string& text) {
      for (const SeriesSlice& slice : parse_series(text, "theirs.json").slices) {
        if (!slice.anchoring) continue;
        EXPECT_TRUE(std::isfinite(length(plane_of(slice, kAllen)(mesh_of(slice)({1, 1}))))) << text;
      }
    });
  }
}

TEST(Fuzz, PlacementFile) {
  const Scratch scratch;
  fuzz(to_json(example_placement(scratch), scratch / "."), "p.json", [&](const std::string& text) {
    write_file(scratch / "p.json", text);
    const PlacementFile file = read_placement_file(scratch / "p.json");
    for (const Section& section : file.sections) EXPECT_LT(section.series, std::ssize(file.series));
  });
}

TEST(Fuzz, Corrections) {
  const Scratch scratch;
  const std::vector<std::string> names{"a.tif", "b,c.tif"};
  const auto find = [&](const std::string& typed) { return names[typed.find(',') < typed.size()]; };
  fuzz("Title\nfile,part,nr,exclude,depth_um\na.tif,1,20,0,5400.5\n\"b,c\",,3,1,\"1,5\"\n", "c.csv",
       [&](const std::string& text) {
         write_file(scratch / "c.csv", text);
         for (const Correction& row : read_corrections(scratch / "c.csv", find)) {
           EXPECT_THAT(names, testing::Contains(row.file));
           EXPECT_LE(std::abs(row.depth_um.value_or(0)), 1e6);
         }
       });
}

TEST(Fuzz, TiffDescriptions) {
  using testing::Each;
  for (const char* sample :
       {"ImageJ=1.54f\nimages=6\nchannels=2\nslices=3\nframes=1\nunit=micron\n",
        "<OME><Image><Pixels SizeC='2' SizeZ='3' SizeT='1' PhysicalSizeX='2' "
        "DimensionOrder='XYZCT'><Channel "
        "SamplesPerPixel='1'/><TiffData FirstC='0' FirstZ='0' FirstT='0' IFD='0' "
        "PlaneCount='6'/></Pixels></Image></OME>"}) {
    fuzz(sample, "is never refused", [](const std::string& text) {
      for (const auto& scenes :
           {decode::parse_ome(text, 6), decode::ImageJDescription(text).scenes(6, {0.5, 0.5})}) {
        for (const decode::TiffScene& scene : scenes) {
          EXPECT_EQ(scene.pages.size(), scene.channels.size());
          EXPECT_THAT(scene.pages, Each(Each(testing::AllOf(testing::Ge(0), testing::Lt(6)))))
              << text;
        }
      }
    });
  }
}

}  // namespace
}  // namespace jetmatch
