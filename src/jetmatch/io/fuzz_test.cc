// The readers of a study's files against seeded damage. The sanitized build runs these too.

#include "jetmatch/io/fuzz_test.h"

#include "jetmatch/io/atomic_file.h"
#include "jetmatch/io/count_settings.h"
#include "jetmatch/io/damage_files.h"
#include "jetmatch/io/design_table.h"
#include "jetmatch/io/edits_file.h"
#include "jetmatch/io/landmarks.h"
#include "jetmatch/io/point_table.h"
#include "jetmatch/io/probe_files.h"
#include "jetmatch/io/provenance.h"
#include "jetmatch/io/region_list.h"
#include "jetmatch/io/svg_drawing.h"
#include "jetmatch/io/trial_table.h"

namespace jetmatch {
namespace {

using Path = std::filesystem::path;

template <class Read>
void fuzz_file(const std::string& name, const std::string& sample, const Read& read) {
  const Scratch scratch;
  const auto parse = [&](const std::string& text) {
    write_file(scratch / name, text);
    read(scratch / name);
  };
  parse(sample);
  fuzz(sample, name, parse);
}

void expect_finite(const Contours& contours) {
  for (const auto& outline : contours) {
    for (const PixelPoint point : outline) EXPECT_TRUE(std::isfinite(point.x + point.y));
  }
}

TEST(Fuzz, Design) {
  fuzz_file("d.csv", "Study 1\nbrain,group,results,series\nm1,a,r1,1\nm2,A,r1,2\nm3,b,r\\3,\n",
            [](const Path& path) {
              const Design design = read_design(path, {"results"});
              for (const DesignRow& row : design.rows) {
                EXPECT_LT(row.group, design.groups.size());
                EXPECT_GE(row.series.value_or(0), 0);
              }
            });
}

TEST(Fuzz, Trials) {
  fuzz_file("t.csv", "a;b;condition;rt\n1.png;2.png;near;1,5\n\"3;4.png\";1.png;far;2\n",
            [](const Path& path) {
              const TrialTable trials = read_trials(path, "");
              for (const auto& row : trials.table.rows)
                EXPECT_LT(std::max({trials.a, trials.b, trials.condition.value_or(0)}), row.size());
            });
}

TEST(Fuzz, RegionLists) {
  const Ontology ontology{{}, {997, "root", "root"}, {4, "CA1", "Field 1", 1}, {6, "A4, 5", "", 1}};
  for (const char* sample :
       {"name,acronym\nboth,CA1\nboth,\"A4, 5\"\nall,997\n", "# 1\nCA1, 6\n"}) {
    fuzz_file("r.csv", sample,
              [&](const Path& path) { EXPECT_FALSE(read_region_choice(path, ontology).empty()); });
  }
}

TEST(Fuzz, Landmarks) {
  fuzz_file("l.csv", "file,part,x,y,ap_um,dv_um,ml_um\na.tif,1,50,20.5,5600,3800,5400\n",
            [](const Path& path) {
              for (const LandmarkRow& row : read_landmarks(path))
                EXPECT_FALSE(std::isnan(length(row.landmark.point)));
            });
}

TEST(Fuzz, RecordingSites) {
  fuzz_file("s.csv", "site,track,from_tip_um\n0,1.0,200\n1,2,220.5\n", [](const Path& path) {
    for (const RecordingSite& site : read_sites(path)) EXPECT_TRUE(std::isfinite(site.um));
  });
}

TEST(Fuzz, PointTables) {
  for (const char* sample :
       {"Image\tClassification\tCentroid X px\tCentroid Y px\na.tif\tPV\t10.5\t20\na.tif\t\t1\t2\n",
        "<CellCounter_Marker_File><Image_Properties><Image_Filename>a1.tif</Image_Filename>"
        "</Image_Properties><Marker_Data><Marker_Type><Type>1</Type><Marker><MarkerX>10</MarkerX>"
        "<MarkerY>20</MarkerY><MarkerZ>1</MarkerZ></Marker></Marker_Type></Marker_Data>"
        "</CellCounter_Marker_File>"}) {
    fuzz_file("cells", sample, [](const Path& path) {
      const PointTable table = read_point_table(path);
      for (std::size_t row = 0; row < table.rows.size(); ++row)
        EXPECT_FALSE(std::isnan(table.position(row).value_or(PixelPoint()).x));
    });
  }
}

TEST(Fuzz, Damage) {
  fuzz_file("a.geojson", R"({"type":"FeatureCollection","features":[{"type":"Feature","geometry":
{"type":"MultiPolygon","coordinates":[[[[1,1],[60,2],[50,40],[1,1]],[[30,9],[40,9],[40,20]]]]}}]})",
            [](const Path& path) {
              for (const Contours& area : read_damage_file(path, {80, 60})) expect_finite(area);
            });
}

TEST(Fuzz, Drawings) {
  fuzz_file("a.svg", R"svg(<svg width="90" height="70" viewBox="0 0 90 70"><g stroke="black"
transform="rotate(10) scale(0.9)"><path d="M5 5L60 8a20 10 0 0 1 9 30c1 2 3 4 5 6z" fill="none"/>
<circle cx="40" cy="20" r="15" opacity="0.5"/><rect x="9" y="9" width="20" height="9" rx="2"/>
</g></svg>)svg",
            [](const Path& path) {
              EXPECT_THAT(to_svg(read_svg(path), 256, 2), testing::Not(testing::HasSubstr("nan")));
            });
}

TEST(Fuzz, CountSettings) {
  const CountSettings settings{{{.channel = "2", .name = "cFos", .settings = {12, 15}}},
                               {{"GFP", false, 40.5}}};
  fuzz_file("c.json", to_json(settings), [](const Path& path) {
    for (const CellChannel& found : read_count_settings(path).detected)
      EXPECT_TRUE(std::isfinite(found.settings.diameter));
  });
}

TEST(Fuzz, Provenance) {
  const Provenance provenance{.atlas_name = "mouse",
                              .atlas_folder = "/atlas1",
                              .sections = {{"a.tif", 2, 0, Status::kOk}},
                              .regions = {{"CA1", {382, 423}}}};
  fuzz_file("p.json", to_json(provenance, "/results"), [](const Path& path) {
    for (const CountedSection& section : read_provenance(path).sections)
      EXPECT_GE(section.series, 0);
  });
}

TEST(Fuzz, Edits) {
  Section section{.source = {.name = "a.tif"},
                  .file_size = {200, 100},
                  .box = {0, 0, 200, 100},
                  .edited_at = 5};
  section.landmarks = {{{1, 2}, {3, 4, 5}}};
  section.marks = {{{"cFos", {6, 7}, false}}, {{"cFos", 12, 15, 5}}, {{"probe", {8, 9}}}};
  const Placement fit{.status = Status::kOk, .plane = {{1, 2, 3}, {0, 0, 10}, {0, 10, 0}}};
  const Scratch scratch;
  EditsFile file(scratch / "");
  file.put({"mouse", {}, {section}, {fit}});
  file.write(FolderLock(scratch / ""));
  fuzz_file(kEditsFileName, read_file(scratch / kEditsFileName), [](const Path& path) {
    const EditsFile read(path.parent_path());
    for (const Edit& edit : read.edits()) EXPECT_EQ(edit.sections.size(), edit.fits.size());
  });
}

}  // namespace
}  // namespace jetmatch
