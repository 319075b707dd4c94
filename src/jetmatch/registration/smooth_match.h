#pragma once

#include <vector>
#include "jetmatch/gabor/jet_field.h"
#include "jetmatch/geometry/affine.h"

namespace jetmatch {

struct SmoothMatch {
  // The affine part, from the model's pixels to the target's.
  Affine2 map;
  // The cosine between all the jets of the two.
  double similarity = 0;
  // What each node adds to that, up to a constant.
  std::vector<float> shares;
};

// Fits many models to one target by their magnitudes, with an affine map and a gentle bend. It
// reaches about two of the target's cells, whatever the polarity. Jets must be evened out.
class SmoothMatcher {
 public:
  struct Node {
    // In the pixels of both, from the centre.
    PixelPoint offset;
    cv::Point cell;
    float weight = 0;
  };

  // `weights` says how much each cell of a model counts. Those are `node_stride` pixels apart, a
  // multiple of the target's stride. What is matched lies about `radius` pixels around `centre`.
  SmoothMatcher(const JetField& target, const Image& weights, int node_stride, PixelPoint centre,
                double radius);

  [[nodiscard]] const std::vector<Node>& nodes() const { return nodes_; }
  [[nodiscard]] SmoothMatch match(const JetField& model) const;

 private:
  // A node's place within a plane.
  [[nodiscard]] int offset_of(const Node& node) const;

  int channels_;
  int stride_;
  int cells_per_node_;
  int row_step_;
  int plane_step_;
  PixelPoint centre_;
  double radius_;
  std::vector<Node> nodes_;
  // The target's jets, one plane with a margin for each channel, and then a plane of their squared
  // lengths.
  std::vector<float> planes_;
  double energy_ = 0;
};

}  // namespace jetmatch
