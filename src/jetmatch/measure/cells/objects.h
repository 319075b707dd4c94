#pragma once

#include <cstdint>
#include <opencv2/core/mat.hpp>
#include <vector>

#include "jetmatch/geometry/point.h"

namespace jetmatch {

struct MaskObject {
  PixelPoint centre;
  double area_px = 0;
  int value = 0;
};

// Finds the objects in a label or binary image, from the top down and a few rows at a time.
class ObjectTracer {
 public:
  explicit ObjectTracer(int background) : background_(background) {}

  void add(const cv::Mat1i& rows);

  // Whether the values change from pixel to pixel, as in a photograph or a map of probabilities.
  [[nodiscard]] bool is_shaded() const;
  // Where most values are in one piece, they number the objects, and each gives one. Otherwise
  // they are classes, and each piece is an object.
  [[nodiscard]] bool values_are_classes() const;
  [[nodiscard]] std::vector<MaskObject> objects() const;

 private:
  struct Stretch {
    int from = 0;
    int to = 0;
    int value = 0;
    std::size_t piece = 0;
  };
  struct Piece {
    std::size_t parent = 0;
    int value = 0;
    double area = 0;
    PixelPoint moment;
  };

  [[nodiscard]] std::size_t root_of(std::size_t piece);
  void join(Stretch& stretch, std::size_t first_above);

  int background_;
  int y_ = 0;
  std::vector<Stretch> above_;
  std::vector<Piece> pieces_;
  // Stretches of one pixel that directly follow another stretch, and all the objects' pixels.
  std::int64_t changes_ = 0;
  std::int64_t pixels_ = 0;
};

}  // namespace jetmatch
