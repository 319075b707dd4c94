#include <algorithm>
#include <cmath>
#include <set>

#include "jetmatch/counting/tracks.h"
#include "jetmatch/io/csv.h"

namespace jetmatch {
namespace {

// Builds a table a row at a time, with each column named beside its value.
class TableBuilder {
 public:
  explicit TableBuilder(const TracksResult& result) : atlas_(result.survey.placed.atlas->atlas) {}

  // The first row only names the columns, so that a table with no rows has them too.
  void next_row() { table_.rows.emplace_back(); }
  void add(const std::string& column, Cell value) {
    table_.rows.empty() ? table_.columns.push_back(column)
                        : table_.rows.back().push_back(std::move(value));
  }
  void add_point(const std::string& prefix, MicronPoint p) {
    add(prefix + "ap_um", rounded(p.ap, 1));
    add(prefix + "dv_um", rounded(p.dv, 1));
    add(prefix + "ml_um", rounded(p.ml, 1));
  }
  void add_from_bregma(const std::string& prefix, MicronPoint p) {
    const std::optional<MicronPoint> um = atlas_.from_bregma(p);
    add(prefix + "bregma_ap_mm", um ? rounded(-um->ap / 1000, 3) : Cell());
    add(prefix + "bregma_dv_mm", um ? rounded(um->dv / 1000, 3) : Cell());
    add(prefix + "bregma_ml_mm", um ? rounded(um->ml / 1000, 3) : Cell());
  }
  void add_region(const std::string& prefix, RegionIndex index) {
    const Region& region = atlas_.ontology[index];
    add(prefix + "region_id", std::int64_t{region.id});
    add(prefix + "acronym", index == kOutside ? Cell() : region.acronym);
    add(prefix + "name", index == kOutside ? Cell() : region.name);
  }
  [[nodiscard]] const Atlas& atlas() const { return atlas_; }
  [[nodiscard]] Table finish() { return std::move(table_); }

 private:
  const Atlas& atlas_;
  Table table_;
};

void add_track(TableBuilder& table, const Track& track, const Survey& survey) {
  const Atlas& atlas = table.atlas();
  std::set<std::size_t> sections;
  for (const TrackPoint& p : track.points) sections.insert(p.section);
  const MicronPoint way = atlas.bregma ? *atlas.from_bregma(*atlas.bregma + track.line.direction)
                                       : track.line.direction;
  const auto from_vertical = [&](double aside) {
    return rounded(to_degrees(std::atan2(aside, way.dv)), 2);
  };
  table.add("track", track.name);
  table.add_point("entry_", track.entry());
  table.add_point("tip_", track.tip());
  table.add("length_um", rounded(track.length_um, 1));
  table.add("error_um", rounded(scatter_about(track.line, track.points), 1));
  table.add("angle_deg", from_vertical(std::hypot(way.ap, way.ml)));
  table.add("angle_ap_deg", from_vertical(-way.ap));
  table.add("angle_ml_deg", from_vertical(way.ml));
  table.add("angle_error_deg", rounded(direction_error_deg(track), 2));
  table.add_from_bregma("entry_", track.entry());
  table.add_from_bregma("tip_", track.tip());
  table.add_region("tip_", track.runs.empty() ? kOutside : track.runs.back().region);
  table.add("hemisphere", track.tip().ml > atlas.midline_um ? "right" : "left");
  table.add("depth_um", rounded(track.depth_um, 1));
  table.add("scale", track.depth_um ? rounded(track.scale(), 4) : Cell());
  table.add(
      "series",
      std::int64_t{sections.empty() ? 0 : survey.placed.sections[*sections.begin()].series} + 1);
  table.add("sections", std::int64_t{std::ssize(sections)});
  table.add("points", std::int64_t{std::ssize(track.points)});
  table.add("points_left_out", static_cast<std::int64_t>(track.strays));
  table.add("note", track.note);
}

void add_run(TableBuilder& table, const Track& track, const RegionRun& run) {
  const auto on_probe = [&](double um) {
    return track.depth_um ? rounded(um / track.scale(), 1) : Cell();
  };
  table.add("track", track.name);
  table.add("from_um", rounded(run.from_um, 1));
  table.add("to_um", rounded(run.to_um, 1));
  table.add_region("", run.region);
  table.add("from_depth_um", on_probe(run.from_um));
  table.add("to_depth_um", on_probe(run.to_um));
}

void add_site(TableBuilder& table, const Track& track, const RecordingSite& site) {
  const double depth = track.depth_um.value_or(track.length_um);
  const double from_entry = site.from_tip ? depth - site.um : site.um;
  const MicronPoint point = track.line.at(from_entry * track.scale());
  table.add("track", track.name);
  table.add("site", site.name);
  table.add("from_tip_um", rounded(depth - from_entry, 1));
  table.add("from_entry_um", rounded(from_entry, 1));
  table.add_point("", point);
  table.add_region("", table.atlas().labels.at(point));
  table.add_from_bregma("", point);
}

void add_point(TableBuilder& table, const Track& track, const TrackPoint& p,
               const std::string& file) {
  table.add("track", track.name);
  table.add("file", file);
  table.add("x", rounded(p.pixel.x, 2));
  table.add("y", rounded(p.pixel.y, 2));
  table.add_point("", p.point);
  table.add("along_um", rounded(track.line.along(p.point), 1));
  table.add("off_line_um", rounded(track.line.distance(p.point), 1));
  table.add_from_bregma("", p.point);
}

}  // namespace

Table tracks_table(const TracksResult& result) {
  TableBuilder table(result);
  add_track(table, {}, result.survey);
  for (const Track& track : result.tracks) {
    table.next_row();
    add_track(table, track, result.survey);
  }
  return table.finish();
}

Table track_regions_table(const TracksResult& result) {
  TableBuilder table(result);
  add_run(table, {}, {});
  for (const Track& track : result.tracks) {
    for (const RegionRun& run : track.runs) {
      table.next_row();
      add_run(table, track, run);
    }
  }
  return table.finish();
}

Table track_sites_table(const TracksResult& result) {
  TableBuilder table(result);
  add_site(table, {}, {});
  for (const Track& track : result.tracks) {
    for (const RecordingSite& site : result.sites) {
      if (!site.track.empty() && site.track != track.name) continue;
      table.next_row();
      add_site(table, track, site);
    }
  }
  return table.finish();
}

Table track_points_table(const TracksResult& result) {
  std::vector<std::string> files(result.survey.placed.sections.size());
  for (const SurveyedImage& image : result.survey.images) {
    for (const std::size_t section : image.sections) files[section] = image.source.name;
  }
  TableBuilder table(result);
  add_point(table, {}, {}, "");
  for (const Track& track : result.tracks) {
    for (const TrackPoint& p : track.points) {
      table.next_row();
      add_point(table, track, p, files[p.section]);
    }
  }
  return table.finish();
}

}  // namespace jetmatch
