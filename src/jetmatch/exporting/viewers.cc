#include <cmath>

#include "jetmatch/counting/tables.h"
#include "jetmatch/exporting/export_job.h"
#include "jetmatch/io/csv.h"
#include "jetmatch/io/npy.h"
#include "jetmatch/measure/outlines.h"

namespace jetmatch {
namespace {

// A line is a string of points: brainrender opens no other file, and napari shows a line only in
// 3D. They lie this share of the atlas's length apart, 26 µm for the mouse.
constexpr double kBeadSpacing = 0.002;
// Rims only show where the sections lie, and there are many.
constexpr double kRimSpacing = 0.008;

void add_voxel(std::vector<Cell>& row, VoxelPoint voxel) {
  row.insert(row.end(), {rounded(voxel.ap, 3), rounded(voxel.dv, 3), rounded(voxel.ml, 3)});
}

void add_beads(std::vector<MicronPoint>& beads, std::span<const MicronPoint> path, double spacing) {
  double ahead = 0;
  for (std::size_t i = 1; i < path.size(); ++i) {
    const MicronPoint along = path[i] - path[i - 1];
    for (; ahead < length(along); ahead += spacing)
      beads.push_back(path[i - 1] + ahead / length(along) * along);
    ahead -= length(along);
  }
}

std::vector<MicronPoint> beads_of(const StoredTrack& track, const Atlas& atlas) {
  if (length(track.tip - track.entry) > 2 * length(atlas.extent_um))
    throw std::runtime_error("tracks.csv has a track that is far longer than the atlas.");
  std::vector<MicronPoint> beads;
  add_beads(beads, std::array{track.entry, track.tip}, kBeadSpacing * atlas.extent_um.ap);
  beads.push_back(track.tip);
  return beads;
}

// brainrender cannot open a file with no points.
void write_points(ExportJob& job, const std::string& stem, std::span<const MicronPoint> points) {
  if (points.empty()) return;
  std::vector<float> values;
  for (const MicronPoint p : points) {
    for (const double um : {p.ap, p.dv, job.atlas().extent_um.ml - p.ml})
      values.push_back(static_cast<float>(um));
  }
  write_npy(job.output.stage(stem + ".npy"), std::array{points.size(), std::size_t{3}}, values);
}

std::vector<CountedCell> cells_of(const CountedClass& counted, const ExportJob& job) {
  std::vector<CountedCell> all;
  for (const std::size_t section : job.sections) {
    if (const auto& cells = counted.sections[section])
      all.insert(all.end(), cells->begin(), cells->end());
  }
  return all;
}

}  // namespace

void write_napari_layers(ExportJob& job) {
  const VoxelGrid grid = export_grid(job.atlas(), job.options);
  for (const CountedClass& counted : job.findings.classes) {
    const std::string stem = job.new_stem("cells", counted.name);
    std::string csv = to_csv({{"index", "axis-0", "axis-1", "axis-2", "acronym", "side"}});
    std::int64_t index = 0;
    for (const CountedCell& cell : cells_of(counted, job)) {
      std::vector<Cell> row{index++};
      add_voxel(row, grid.to_voxel(cell.point));
      row.emplace_back(job.atlas().ontology[region_of(cell.zone)].acronym);
      row.emplace_back(side_name(is_right(cell.zone)));
      append_csv_row(csv, row);
    }
    if (index > 0) job.output.write(stem + ".csv", csv);
  }
  for (const StoredTrack& track : job.findings.tracks) {
    if (track.series != job.series) continue;
    Table table{{"index", "axis-0", "axis-1", "axis-2"}};
    for (const MicronPoint bead : beads_of(track, job.atlas())) {
      table.rows.push_back({std::int64_t{std::ssize(table.rows)}});
      add_voxel(table.rows.back(), grid.to_voxel(bead));
    }
    // Not "track_", which the files of `tracks` start with.
    job.output.write(job.new_stem("probe", track.name) + ".csv", to_csv(table));
  }
}

void write_brainrender_points(ExportJob& job) {
  const Atlas& atlas = job.atlas();
  for (const CountedClass& counted : job.findings.classes) {
    std::vector<MicronPoint> points;
    for (const CountedCell& cell : cells_of(counted, job)) points.push_back(cell.point);
    write_points(job, job.new_stem("cells", counted.name), points);
  }
  for (const StoredTrack& track : job.findings.tracks) {
    if (track.series == job.series)
      write_points(job, job.new_stem("probe", track.name), beads_of(track, atlas));
  }

  std::vector<std::vector<MicronPoint>> rims(job.sections.size());
  job.run.for_each("Tracing sections", rims.size(), [&](std::size_t i) {
    const SectionMap map = job.map(job.sections[i]);
    const NestedOutlines outlines = trace_nested_outlines(map.overview(), atlas.ontology);
    for (const Polygon& piece : outlines.section) {
      std::vector<MicronPoint> path;
      for (const PixelPoint p : piece[0]) path.push_back(map.atlas_point(p));
      path.push_back(path.front());
      add_beads(rims[i], path, kRimSpacing * atlas.extent_um.ap);
    }
  });
  std::vector<MicronPoint> beads;
  for (const auto& rim : rims) beads.insert(beads.end(), rim.begin(), rim.end());
  write_points(job, job.new_stem("sections"), beads);
}

}  // namespace jetmatch
