#pragma once

#include <filesystem>
#include <vector>

#include "jetmatch/commands/command.h"
#include "jetmatch/io/shape_settings.h"
#include "jetmatch/io/table.h"
#include "jetmatch/shapes/decision.h"
#include "jetmatch/shapes/gallery.h"
#include "jetmatch/shapes/shape_match.h"

#include "jetmatch/shapes/identification.h"

namespace jetmatch {

struct IdentifyOptions {
  // May be empty, to only describe the gallery.
  std::vector<ImageSource> probes;
  // Images and folders, or one saved gallery. That brings its own model: `model` may then change
  // how it is matched, but not how it is described.
  std::vector<ImageSource> gallery;
  ModelOptions model;
  Decide decide = Decide::kSum;
  // Never match a probe to the entry that has its pixels and its file name.
  bool leave_one_out = false;
  // Ranks to list for each probe; 0 lists all.
  int top = 10;
};

struct IdentifyResult {
  ShapeSettings settings;
  // Probes and gallery, so that no output replaces one.
  std::vector<ImageSource> inputs;
  Gallery gallery;
  // The entries' images; empty for a saved gallery.
  std::vector<ImageSource> gallery_images;
  // The number in each entry's name; empty if the names are not numbered.
  std::vector<std::optional<int>> positions;
  // For the probes that could be read.
  std::vector<Identification> probes;
  // Why each other probe or gallery image could not.
  std::vector<std::string> failures;

  // probe, rank, match, score, position, graph_score, votes, strain
  [[nodiscard]] Table table() const;
  // probe, node, x, y, winner, winner_position, winner_score, match_x, match_y, match_score
  [[nodiscard]] Table nodes_table() const;
};

[[nodiscard]] IdentifyResult identify(const IdentifyOptions& options, Run& run);

// table() as CSV, with the settings beside it.
void save(const IdentifyResult& result, const std::filesystem::path& path, Run& run);
void save_nodes(const IdentifyResult& result, const std::filesystem::path& path, Run& run);
void save_gallery(const IdentifyResult& result, const std::filesystem::path& path, Run& run);
// For each probe, a picture of its best entry's lattice as the match distorted it.
void save_lattices(const IdentifyResult& result, const std::filesystem::path& folder, Run& run);

// All but those that name outputs.
[[nodiscard]] std::vector<Flag> flags_of(IdentifyOptions& options);

}  // namespace jetmatch
