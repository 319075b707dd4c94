#pragma once

#include <span>
#include <vector>

#include "jetmatch/image/frame.h"

#include "jetmatch/gabor/jet_field.h"

namespace jetmatch {

// Sections and atlas planes are compared by their jets in a square frame of this side.
inline constexpr int kFrameSide = 96;
inline constexpr int kNodeStride = 4;
inline constexpr int kNodesAcross = kFrameSide / kNodeStride;
// The position of the frame's middle node.
inline constexpr PixelPoint kFrameCentre{kFrameSide / 2.0 + 0.5, kFrameSide / 2.0 + 0.5};

inline constexpr int kJetScales = 4;
inline constexpr int kJetOrientations = JetContrast::kOrientations;
inline constexpr int kJetSize = kJetScales * kJetOrientations;

// From the frame onto a shape that is turned clockwise by `radians` and then perhaps mirrored.
[[nodiscard]] Affine2 frame_on(const Spread& shape, double radians = 0, bool mirrored = false);

[[nodiscard]] const Bank& placement_bank();

// The mean jets of pictures of one plane, evened out.
[[nodiscard]] JetField jets_of(const GaborTransform& transform, std::span<const Image> images);

// The transform of a frame at its nodes.
[[nodiscard]] const GaborTransform& node_transform();

// A frame's jets pooled over neighbouring nodes, as one vector of unit length. Pooling forgives
// what the outline's moments get wrong.
using Sketch = std::vector<float>;
[[nodiscard]] int sketch_size();
// Of the frame around node `middle`, in a field that has a cell for each node.
[[nodiscard]] Sketch sketch_of(const JetField& jets,
                               cv::Point middle = {kNodesAcross / 2, kNodesAcross / 2});

// The sketches of the same frame after a clockwise quarter turn, and in a mirror.
[[nodiscard]] Sketch turned(const Sketch& sketch);
[[nodiscard]] Sketch mirrored(const Sketch& sketch);

}  // namespace jetmatch
