#include "jetmatch/results/sections_table.h"

#include "jetmatch/io/csv.h"
#include "jetmatch/io/placement_file.h"
#include "jetmatch/study/section_facts.h"

namespace jetmatch {
namespace {

Cell whole(std::optional<int> value) { return value ? Cell(std::int64_t{*value}) : Cell(); }

// From depth_um to score.
std::vector<Cell> measurements(const Placement& placement, CuttingPlane cutting,
                               const Atlas& atlas) {
  if (!placement.placed()) return std::vector<Cell>(10);
  const SectionFacts facts = facts_of(placement.plane, cutting, atlas);
  return {rounded(facts.cut.depth_um, 1), rounded(placement.depth_sd_um, 1),
          rounded(facts.bregma_mm, 3),    rounded(facts.tilt.ml_deg, 2),
          rounded(facts.tilt.dv_deg, 2),  rounded(facts.pose.rotation_deg, 2),
          name_of(placement.hemisphere),  std::string(facts.pose.mirrored ? "true" : "false"),
          name_of(placement.side_source), rounded(placement.score, 4)};
}

}  // namespace

Table sections_table(const Brain& brain) {
  Table table{
      {"file",        "part",        "nr",          "status",       "depth_um",   "depth_sd_um",
       "bregma_mm",   "tilt_ml_deg", "tilt_dv_deg", "rotation_deg", "hemisphere", "mirrored",
       "side_source", "score",       "note",        "series",       "channel",    "pixel_size_um",
       "box_x",       "box_y",       "box_width",   "box_height"}};
  for (std::size_t i = 0; i < brain.sections.size(); ++i) {
    const Section& section = brain.sections[i];
    const Placement& placement = brain.placements[i];
    std::vector<Cell> row{section.source.name, whole(section.part), whole(section.nr),
                          name_of(placement.status)};
    for (Cell& cell : measurements(placement, brain.options.plane, brain.atlas->atlas))
      row.push_back(std::move(cell));
    row.insert(row.end(), {placement.note, whole(section.series + 1), section.channel,
                           rounded(section.pixel_size_um, 5)});
    const cv::Rect& box = section.box;
    for (const int value : {box.x, box.y, box.width, box.height}) {
      row.push_back(box.empty() ? Cell() : whole(value));
    }
    table.rows.push_back(std::move(row));
  }
  return table;
}

}  // namespace jetmatch
