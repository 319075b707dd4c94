#pragma once

#include <array>
#include <map>
#include <mutex>
#include <vector>
#include "jetmatch/registration/flow.h"

namespace jetmatch {

// What is left between a picture and a prediction of it that already lies nearly in place.
struct Residual {
  // From the picture to the prediction, at evenly spaced nodes, row by row, in pixel indices.
  std::vector<NodeFlow> flow;
  // At the same nodes, from 0 to 1: how much structure is predicted. Then that times how well the
  // phases agree as they lie, which may be negative.
  Image expected;
  Image confirmed;
};

// Keeps the transforms of one bank. Any number of threads may use it at once.
class ResidualMeter {
 public:
  explicit ResidualMeter(const Bank& bank) : bank_(bank), carriers_(bank) {}

  // Nodes are `spacing` pixels apart, and only those on `wanted` are measured. The pictures need
  // an empty margin, since the transform wraps round.
  [[nodiscard]] Residual measure(const Image& seen, const Image& predicted, const Mask& wanted,
                                 int spacing);

 private:
  Bank bank_;
  Carriers carriers_;
  std::mutex mutex_;
  std::map<std::array<int, 3>, GaborTransform> transforms_;
};

}  // namespace jetmatch
