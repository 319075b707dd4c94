#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>
#include "jetmatch/stacking/align.h"
#include "jetmatch/study/placement.h"
#include "jetmatch/study/section.h"

namespace jetmatch {

struct StackOptions {
  std::vector<ImageSource> inputs;
  Model model = Model::kRigid;
  // Replaces what the files state.
  std::optional<double> pixel_size_um;
  // Microns per unit of section number.
  std::optional<double> spacing_um;
  std::string number_pattern;
  // The channel to align by: a name or number; empty to choose by name or content.
  std::string channel;
  // "rows", "columns" or "snake".
  std::string slide_order = "rows";
  std::filesystem::path corrections;
};

struct StackedSection {
  // Its `nr` is its place in name order, from 1, if the names hold no numbers.
  Section input;
  Status status = Status::kFailed;
  // Why the status is not kOk.
  std::string note;

  // The rest has a meaning only if aligned().
  // From the file's pixels: loose pieces are put back, and then the whole is posed in the stack.
  // Only the elastic model has pieces or a bend.
  Mapping mending;
  Piece pose;
  // How far it may be from where its neighbours would have it, in the stack's pixels.
  double error_px = 0;
  // With the neighbour that it matches best, from 0 to 1.
  double agreement = 0;
  // Its plane in the volume, from 0.
  int plane = 0;

  [[nodiscard]] bool aligned() const { return status == Status::kOk || status == Status::kCheck; }
  // Both together. It is not kept, since each piece needs its own copy of the bend.
  [[nodiscard]] Mapping mapping() const { return serial::posed(mending, pose); }
};

struct StackResult {
  StackOptions options;
  // In order of number.
  std::vector<StackedSection> sections;
  // Width and height of the stack, which holds every aligned section whole.
  cv::Size size;
  int planes = 0;
  std::optional<double> pixel_size_um;
  std::optional<double> plane_spacing_um;
  // Sentences on how the inputs were read.
  std::vector<std::string> notes;

  // The sections as they were aligned, the index of each among `sections`, and what was found.
  serial::Series series;
  std::vector<std::size_t> rows;
  serial::Alignment alignment;
};

// Aligns the sections that are ok, and gives each its plane. `slice_of` and `shade_of` give what
// describe_slice made of one; the second is kept in the result.
void stack_sections(StackResult& result,
                    const std::function<serial::Slice(const Section&)>& slice_of,
                    const std::function<serial::Shade(std::size_t key)>& shade_of, Run& run);

}  // namespace jetmatch
