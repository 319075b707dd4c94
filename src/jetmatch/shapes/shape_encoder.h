#pragma once

#include <memory>
#include <vector>

#include "jetmatch/gabor/large_vector.h"
#include "jetmatch/shapes/fitted_image.h"
#include "jetmatch/shapes/shape_model.h"

namespace jetmatch {

// A model's values on a grid of cells, laid out as the transform's output.
struct Activations {
  GaborTransform transform;
  // Pixel p of the image is position p + offset on that grid.
  cv::Point offset;
  // ShapeModel::channels() for each cell.
  LargeVector<float> values;
  // With grouping only: the bank's values before it.
  LargeVector<float> raw;
  // If asked for.
  std::vector<Response> responses;
};

struct Description {
  // Its lattice is in the fitted image's pixel indices.
  Graph graph;
  JetField field;
  // Pixel p of the image is position p + offset in the field.
  PixelPoint offset;
};

// Describes fitted images. It keeps the plans for the sizes that it has met last, and any number of
// threads may use it at once.
class ShapeEncoder {
 public:
  explicit ShapeEncoder(const ShapeModel& model);

  [[nodiscard]] const ShapeModel& model() const { return model_; }

  // On cells `stride` pixels apart, one of which is the pixel `anchor`. Throws if the result would
  // exceed kMaxActivations.
  [[nodiscard]] Activations activate(const Image& image, int stride, cv::Point anchor = {},
                                     bool phases = false) const;
  // Of the part `seen`, or of all if that is empty.
  [[nodiscard]] Description describe(const Image& image, cv::Rect seen = {}) const;

 private:
  struct Plan;
  struct Plans;
  [[nodiscard]] std::shared_ptr<const Plan> plan(cv::Size size, int stride) const;

  ShapeModel model_;
  std::shared_ptr<Plans> plans_;
};

// Values in one field: 1 GB of them, or every pixel of a 2,590 px square with 40 kernels.
constexpr std::size_t kMaxActivations = std::size_t{1} << 28;
// Throws std::invalid_argument if a field would have more.
void check_activations(cv::Size size, int stride, const ShapeModel& model);

// The largest stride up to the model's sampling that divides `spacing`.
[[nodiscard]] int stride_for(const ShapeModel& model, int spacing);

// One image for each of the values in a cell.
[[nodiscard]] std::vector<Image> planes_of(const GaborTransform& transform,
                                           std::span<const float> values);

}  // namespace jetmatch
