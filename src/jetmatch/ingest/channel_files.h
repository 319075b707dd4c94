#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "jetmatch/ingest/scenes.h"

namespace jetmatch {

// One picture of a section or slide: a file, or a file for each channel.
struct Scan {
  std::vector<Picture> files;
  // What each file's name calls its channel; empty if nothing.
  std::vector<std::string> labels;
  // What it is numbered by: the file's name, or the part of their names that the files share.
  std::string name;
  // Whether its folder has channels in separate files, even if this scan has but one of them.
  bool in_files = false;
};

struct Scans {
  std::vector<Scan> scans;
  // Sentences for the summary.
  std::vector<std::string> notes;
};

// Joins the pictures of one folder that are channels of one section. Names that differ in one word
// propose it, as s01_DAPI.tif and s01_GFP.tif or C1-s01.tif and C2-s01.tif do. Size and content
// decide.
[[nodiscard]] Scans group_channel_files(std::span<const Picture> pictures, Run& run);

// The labels that a series' files have, each once and in order.
[[nodiscard]] std::vector<std::string> sorted_labels(std::vector<std::string> labels);

// The one of those that a user means by a name or a number. Labels that are numbered keep their
// numbers, counted from 1, whichever of them are missing.
[[nodiscard]] std::optional<std::string> label_meant(std::span<const std::string> labels,
                                                     const std::string& wanted);

// How surely a channel's name means a stain of all the tissue: 0 if it does not.
[[nodiscard]] int counterstain_rank(const std::string& name);

}  // namespace jetmatch
