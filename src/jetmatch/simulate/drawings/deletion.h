#pragma once

#include <array>
#include <vector>

#include "jetmatch/simulate/drawings/misleading_cuts.h"
#include "jetmatch/simulate/drawings/vertices.h"

namespace jetmatch {

// Two drawings that share no contour, and together make the whole.
using ComplementaryPair = std::array<Drawing, 2>;

// Contour-deleted versions of one framed drawing, after Biederman (1987) and Biederman and Cooper
// (1991). `fraction` is the share of the contour's length to delete.
class ContourDeletion {
 public:
  explicit ContourDeletion(const Drawing& drawing);
  // Its spans point into its drawing.
  ContourDeletion(const ContourDeletion&) = delete;
  ContourDeletion& operator=(const ContourDeletion&) = delete;

  [[nodiscard]] const std::vector<Vertex>& vertices() const { return vertices_; }

  // Gaps in the middle of edges, which a smooth continuation bridges. Every vertex stays.
  [[nodiscard]] Drawing recoverable(double fraction) const;
  // Gaps as long, but round the vertices, and placed so that the wrong ends line up.
  [[nodiscard]] Drawing nonrecoverable(double fraction) const;
  // Each has every other vertex and every other edge of every part.
  [[nodiscard]] ComplementaryPair feature_deleted() const;
  // Each has whole parts, as near half the contour as they allow. Needs at least two parts.
  [[nodiscard]] ComplementaryPair part_deleted() const;

 private:
  // The stretch between two neighbouring samples.
  struct Element {
    std::size_t stroke;
    std::size_t index;
    double length;
    // Which edge it is on, and how far along it, 0..1. Long lines count as several edges.
    std::size_t edge;
    double along;
    // The vertex at the nearer end of that edge, or -1.
    int vertex;
  };

  void add_elements(std::size_t stroke);
  void add_spans(std::span<const PixelPoint> edge, int part, std::array<int, 2> vertices);
  [[nodiscard]] std::size_t joint_at(PixelPoint at, int vertex);
  [[nodiscard]] Drawing kept(const std::vector<bool>& keep) const;
  [[nodiscard]] ComplementaryPair split(std::vector<bool> in_first) const;

  Drawing drawing_;
  std::vector<Vertex> vertices_;
  std::vector<Element> elements_;
  std::size_t edges_ = 0;
  // Each gets one gap. Their steps are the elements, in order.
  std::vector<Span> spans_;
  // Spans end at joints: the vertices, and then these.
  std::vector<PixelPoint> plain_joints_;
  std::vector<bool> concave_;
};

}  // namespace jetmatch
