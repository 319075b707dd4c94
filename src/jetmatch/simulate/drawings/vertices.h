#pragma once

#include <vector>

#include "jetmatch/simulate/drawings/drawing.h"

namespace jetmatch {

// Contours closer than this touch; in sides of a framed drawing.
constexpr double kTouching = 0.008;

struct Vertex {
  PixelPoint at;
  // The object's outline turns inwards here, or two of its parts meet.
  bool concavity = false;
};

// From one direction to another, clockwise on the screen.
[[nodiscard]] double turn_between(PixelPoint in, PixelPoint out);

// The same strokes, with points evenly spaced about 1/500 of the side apart.
[[nodiscard]] Drawing finely_sampled(const Drawing& drawing);

// Corners, junctions, crossings and concavities of a finely sampled drawing. The free end of a line
// is none, nor is a place where one stroke carries smoothly on from another.
[[nodiscard]] std::vector<Vertex> find_vertices(const Drawing& drawing);

}  // namespace jetmatch
