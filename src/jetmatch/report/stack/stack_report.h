#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "jetmatch/io/table.h"
#include "jetmatch/stacking/align.h"

namespace jetmatch {

struct StackReport {
  // Sentences on the run.
  std::vector<std::string> notes;
  // transforms.csv
  Table table;
  int planes = 0;
  // Microns, or 0 if unknown.
  double pixel_size_um = 0;
  double plane_spacing_um = 0;

  // The sections that were aligned, the row of the table for each, and what was found.
  const serial::Series& series;
  const std::vector<std::size_t>& rows;
  const serial::Alignment& alignment;
};

// Side views before and after, each section on its neighbours, and their similarity surfaces.
void write_stack_report(const StackReport& report, const std::filesystem::path& path);

}  // namespace jetmatch
