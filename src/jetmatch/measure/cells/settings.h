#pragma once

#include <optional>
#include <span>

#include "jetmatch/base/run.h"
#include "jetmatch/image/pyramid.h"

namespace jetmatch {

// One image of a series, in which cells are bright.
struct CellImage {
  // An open image may be held whole, so few are open at once.
  std::function<Pyramid()> open;
  // A pixel's width in the unit of diameters: microns, or 1 if its size is not known.
  double pixel = 1;
  double pixel_aspect = 1;
};

// What is held the same throughout a series.
struct CellSettings {
  double diameter = 0;
  double threshold = 0;
  // False if there was something to find, and too few cells to find it from.
  bool supported = true;
  // Whether they rest on a few blobs of no clear shape.
  bool doubtful = false;
};

struct CellSearch {
  // Whichever is absent is found.
  std::optional<double> diameter;
  std::optional<double> threshold;
  // The diameters that are tried, and the one to take if none shows cells.
  double least_diameter = 0;
  double most_diameter = 0;
  double usual_diameter = 0;
};

// From patches of a few of the images; one that cannot be read is passed over. What is found has
// three digits, so that giving it again gives the same cells.
[[nodiscard]] CellSettings find_cell_settings(std::span<const CellImage> images,
                                              const CellSearch& search, Run& run);

}  // namespace jetmatch
