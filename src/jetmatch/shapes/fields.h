#pragma once

#include <vector>
#include "jetmatch/image/image.h"
#include "jetmatch/shapes/shape_model.h"

namespace jetmatch {

// What a model makes of an image, as pictures.
struct Fields {
  // As described: resized, and with bright lines for cosine cells.
  Image image;
  // One for each kernel, finest scale first: its cosine part, and its activation field before and
  // after any grouping. With vertices, `activations` ends with their planes.
  std::vector<Image> kernels;
  std::vector<Image> raw;
  std::vector<Image> activations;
  // The extension field of a horizontal edge in the middle (the broad one if the model has none):
  // its strength, and its direction in degrees clockwise, which is NaN outside it.
  Image strength;
  Image direction;
};

[[nodiscard]] Fields fields_of(const Image& image, const ShapeModel& model);

}  // namespace jetmatch
