#pragma once

#include <optional>
#include <span>
#include <string>

#include "jetmatch/editor/marking.h"
#include "jetmatch/editor/scan_views.h"
#include "jetmatch/image/enclosure.h"
#include "jetmatch/io/placement_file.h"
#include "jetmatch/series/member.h"
#include "jetmatch/study/edit.h"

namespace jetmatch {

// Where a person wants a section's plane. What is absent stays.
struct Wish {
  std::optional<double> depth_um;
  std::optional<double> tilt_ml_deg;
  std::optional<double> tilt_dv_deg;
  std::optional<double> rotation_deg;
};

// A placed section's plane moved so, with no fitting.
[[nodiscard]] Plane wished_plane(const Placement& placement, const Wish& wish,
                                 const AtlasViews& views);

enum class Brush { kDamage, kTissue, kEraser };

// What a person can do to one section of a brain. Each action leaves the fit that follows from it,
// and changes no other picture's fits. Positions are in the pixels of the section's file. An action
// that makes no sense throws std::invalid_argument, and may leave the brain half changed.
class Workbench {
 public:
  // `placer` is called only if something must be fitted.
  Workbench(PlacementFile& brain, std::size_t index, std::function<Placer()> placer,
            ScanViews& scans)
      : brain_(brain), index_(index), placer_(std::move(placer)), scans_(scans) {}

  void accept(bool on);
  void exclude(bool on);

  void hold(const Wish& wish);
  // Takes the depth that fits best near the present one.
  void snap();
  void flip();
  // "whole", "left" or "right".
  void set_side(const std::string& side);
  // Takes back all that was said of the plane, and searches again.
  void start_again();

  // What the atlas has at `from` is at `to`.
  void pin(PixelPoint from, PixelPoint to);
  // With no place, the landmark goes.
  void move_pin(std::size_t landmark, std::optional<PixelPoint> to);
  void paint(Brush brush, BrushStroke stroke);

  // What `loop` encloses becomes one section: of this section's tissue only, or of any.
  void divide(const std::vector<PixelPoint>& loop, bool only_this);
  // One for each part of the picture. An absent one is left to us.
  void renumber(std::span<const std::optional<int>> numbers);

  [[nodiscard]] Marking marking() { return {brain_, index_}; }

 private:
  [[nodiscard]] Section& section() { return brain_.sections[index_]; }
  // Throws unless the section is placed.
  [[nodiscard]] Placement& fit();
  [[nodiscard]] PixelPoint in_box(PixelPoint p);
  [[nodiscard]] std::optional<DepthRange> nearby();
  void refit(std::optional<DepthRange> depths);
  void refit(std::size_t index, std::optional<DepthRange> depths);
  void replace_picture(Edit edit);

  PlacementFile& brain_;
  std::size_t index_;
  std::function<Placer()> placer_;
  ScanViews& scans_;
};

}  // namespace jetmatch
