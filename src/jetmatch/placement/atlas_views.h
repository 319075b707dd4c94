#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "jetmatch/atlas/atlas.h"
#include "jetmatch/atlas/paint.h"
#include "jetmatch/placement/description.h"
#include "jetmatch/study/placement.h"

namespace jetmatch {

struct DepthRange {
  double first_um = 0;
  double last_um = 0;

  [[nodiscard]] bool holds(double depth_um) const {
    return depth_um >= first_um && depth_um <= last_um;
  }
};

// An atlas as it looks when cut in one direction. The atlas must outlive it.
class AtlasViews {
 public:
  // `close` are its references in more detail, if there is any.
  AtlasViews(const Atlas& atlas, CuttingPlane cutting, std::vector<Reference> close = {});

  // For finding the planes of stains that mark single cells. The brain's rim has next to none, so
  // such a section looks smaller than it is.
  [[nodiscard]] const AtlasViews& without_rim() const;

  [[nodiscard]] const Atlas& atlas() const { return *atlas_; }
  [[nodiscard]] CuttingPlane cutting() const { return cutting_; }
  // A hundredth of the brain's size: 100 µm for a mouse. Every tuned length is in this unit, so
  // that it holds for any species.
  [[nodiscard]] double unit_um() const { return unit_um_; }
  // By region.
  [[nodiscard]] const std::vector<TissueClass>& classes() const { return classes_; }
  // Where there is brain along the cutting axis.
  [[nodiscard]] DepthRange depths() const;

  [[nodiscard]] Cut cut_of(const Plane& plane) const;
  [[nodiscard]] double depth_of(const Plane& plane) const { return cut_of(plane).depth_um; }
  // One micron to a pixel.
  [[nodiscard]] Plane upright(const Cut& cut) const;
  // Moves each point of `plane` along the cutting axis until it lies on `cut`.
  [[nodiscard]] Plane moved_to(const Plane& plane, const Cut& cut) const;
  [[nodiscard]] Plane at_depth(const Plane& plane, double depth_um) const;
  // The same picture on the other side of the midline, where it fits a symmetric brain as well.
  [[nodiscard]] Plane reflected(const Plane& plane) const;

  // How much of each pixel is brain within `extent`.
  [[nodiscard]] Image tissue(const Plane& plane, Hemisphere extent, cv::Size size) const;
  // Each reference's compressed density within `extent`.
  [[nodiscard]] std::vector<Image> pictures(const Plane& plane, Hemisphere extent,
                                            cv::Size size) const;
  // The same at the most detail that there is, and the size of its voxels.
  [[nodiscard]] std::vector<Image> close_pictures(const Plane& plane, cv::Size size) const;
  [[nodiscard]] double close_voxel_um() const;
  // The mean of all references' jets. `size` must be the transform's.
  [[nodiscard]] JetField jets(const Plane& plane, Hemisphere extent,
                              const GaborTransform& transform = node_transform(),
                              cv::Size size = {kFrameSide, kFrameSide}) const;

 private:
  struct Rimless {
    std::once_flag made;
    std::shared_ptr<const AtlasViews> views;
  };

  [[nodiscard]] AtlasViews pared() const;
  void keep_within(Hemisphere extent, const Plane& plane, Image& image) const;

  const Atlas* atlas_;
  CuttingPlane cutting_;
  double unit_um_;
  std::vector<TissueClass> classes_;
  Volume<float> tissue_;
  std::vector<Volume<float>> references_;
  std::vector<Reference> close_;
  std::shared_ptr<Rimless> rimless_ = std::make_shared<Rimless>();
};

}  // namespace jetmatch
