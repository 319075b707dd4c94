#include <fmt/core.h>

#include "jetmatch/commands/shapes/identify.h"
#include "jetmatch/commands/shapes/shape_input.h"
#include "jetmatch/io/csv.h"
#include "jetmatch/io/file_names.h"
#include "jetmatch/io/gallery_file.h"
#include "jetmatch/io/image_file.h"
#include "jetmatch/report/shape_pictures.h"

namespace jetmatch {
namespace {

constexpr int kScoreDecimals = 6;
constexpr int kPixelDecimals = 2;
constexpr int kPositionDecimals = 4;
constexpr int kLatticePictureSide = 512;

Cell position_of(const IdentifyResult& result, std::size_t entry) {
  if (result.positions.empty() || !result.positions[entry]) return {};
  return std::int64_t{*result.positions[entry]};
}

Figure lattice_sheet(const IdentifyResult& result, const Identification& one) {
  const ShapeModel& model = result.settings.model;
  const Identification::Ranked& best = one.ranking.front();
  const Gallery::Entry& entry = result.gallery.entries[best.entry];
  const Lattice& lattice = entry.graph.lattice;
  const auto draw = [&](const ImageSource& source, std::span<const PixelPoint> nodes) {
    return lattice_picture(read_shape(source, model).fitted.pixels, lattice, nodes,
                           kLatticePictureSide);
  };
  std::vector<Tile> row;
  if (!result.gallery_images.empty()) {
    row.push_back({draw(result.gallery_images[best.entry], lattice.nodes()), entry.name});
  }
  row.push_back(
      {draw(one.probe, one.best.nodes),
       fmt::format("{}: {:.4g} against {}", one.probe.name, best.graph_score, entry.name)});
  return contact_sheet({row}, kLatticePictureSide);
}

void save_alone(const IdentifyResult& result, const std::filesystem::path& path,
                std::string_view bytes, Run& run) {
  if (is_stream(path)) return write_file(path, bytes);
  ResultFile file(path, "identify", result.inputs);
  file.outputs().write(file.name(), bytes);
  file.outputs().commit(run.warner());
}

}  // namespace

Table IdentifyResult::table() const {
  Table result{{"probe", "rank", "match", "score"}};
  if (!positions.empty()) result.columns.emplace_back("position");
  result.columns.insert(result.columns.end(), {"graph_score", "votes", "strain"});
  const bool posed = settings.model.searches_poses();
  if (posed) result.columns.insert(result.columns.end(), {"rotation", "scale"});
  for (const Identification& one : probes) {
    std::int64_t rank = 0;
    for (const Identification::Ranked& ranked : one.ranking) {
      std::vector<Cell> row = {one.probe.name, ++rank, gallery.entries[ranked.entry].name,
                               rounded(ranked.score, kScoreDecimals)};
      if (!positions.empty()) {
        row.push_back(rank == 1 && one.mean_position ? rounded(one.mean_position, kPositionDecimals)
                                                     : position_of(*this, ranked.entry));
      }
      row.insert(row.end(), {rounded(ranked.graph_score, kScoreDecimals),
                             std::int64_t{ranked.votes}, rounded(ranked.strain, kScoreDecimals)});
      if (posed) {
        row.insert(row.end(), {rounded(ranked.rotation, kPositionDecimals),
                               rounded(ranked.scale, kPositionDecimals)});
      }
      result.rows.push_back(std::move(row));
    }
  }
  return result;
}

Table IdentifyResult::nodes_table() const {
  Table result{{"probe", "node", "x", "y", "winner", "winner_position", "winner_score", "match_x",
                "match_y", "match_score"}};
  for (const Identification& one : probes) {
    const std::vector<PixelPoint> nodes = one.lattice.nodes();
    for (std::int64_t node = 0; node < std::ssize(nodes); ++node) {
      const PixelPoint at = one.to_input(nodes[node]);
      const PixelPoint matched = one.to_input(one.best.nodes[node]);
      const auto& winner = one.winners[node];
      result.rows.push_back({one.probe.name, node, rounded(at.x, kPixelDecimals),
                             rounded(at.y, kPixelDecimals),
                             winner ? Cell{gallery.entries[winner->entry].name} : Cell{},
                             winner ? position_of(*this, winner->entry) : Cell{},
                             winner ? rounded(winner->score, kScoreDecimals) : Cell{},
                             rounded(matched.x, kPixelDecimals), rounded(matched.y, kPixelDecimals),
                             rounded(one.best.node_scores[node], kScoreDecimals)});
    }
  }
  return result;
}

void save(const IdentifyResult& result, const std::filesystem::path& path, Run& run) {
  ResultFile file(path, "identify", result.inputs);
  file.outputs().write(file.name(), to_csv(result.table()));
  file.commit(result.settings, run);
}

void save_nodes(const IdentifyResult& result, const std::filesystem::path& path, Run& run) {
  save_alone(result, path, to_csv(result.nodes_table()), run);
}

void save_gallery(const IdentifyResult& result, const std::filesystem::path& path, Run& run) {
  save_alone(result, path, to_bytes(result.gallery), run);
}

void save_lattices(const IdentifyResult& result, const std::filesystem::path& folder, Run& run) {
  OutputSet outputs(folder, "identify --lattices", result.inputs);
  outputs.retire_results_of("identify --lattices");
  run.for_each("drawing", result.probes.size(), [&](std::size_t i) {
    const Identification& one = result.probes[i];
    // The number keeps apart names that differ only in their suffix or in unsafe letters.
    outputs.write(fmt::format("{}_{}.lattice.png", i + 1, safe_stem(one.probe.name)),
                  encode_png(lattice_sheet(result, one)));
  });
  outputs.commit(run.warner());
}

}  // namespace jetmatch
