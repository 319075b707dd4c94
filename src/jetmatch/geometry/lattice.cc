#include "jetmatch/geometry/lattice.h"

namespace jetmatch {

Lattice Lattice::covering(cv::Size size, int spacing, int stride) {
  const auto first = [&](int side) {
    const int cells = (side - 1) % spacing / 2 / stride;
    return static_cast<double>(cells * stride);
  };
  return {{first(size.width), first(size.height)},
          {static_cast<double>(spacing), static_cast<double>(spacing)},
          (size.width - 1) / spacing + 1,
          (size.height - 1) / spacing + 1};
}

std::vector<PixelPoint> Lattice::nodes() const {
  std::vector<PixelPoint> result;
  result.reserve(size());
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column) {
      result.push_back(first + PixelPoint{column * spacing.x, row * spacing.y});
    }
  }
  return result;
}

}  // namespace jetmatch
