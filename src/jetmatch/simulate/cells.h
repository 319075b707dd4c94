#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "jetmatch/image/image.h"
#include "jetmatch/simulate/sections.h"

namespace jetmatch {

enum Antigen : std::uint8_t { kFos, kParvalbumin };
inline constexpr std::array kAntigenNames{"cFos", "PV"};

// With larger pixels, the smallest simulated nucleus would be under two across.
inline constexpr double kCoarsestCellPixelUm = 4;

struct SimulatedCell {
  PixelPoint pixel;
  MicronPoint point;
  // Of the nucleus. PV fills the larger body around it.
  double diameter_px = 0;
  // In grey levels, by antigen. Zero for one that it lacks.
  std::array<float, 2> brightness{};

  // "cFos", "PV" or "cFos+PV".
  [[nodiscard]] std::string class_name() const;
};

// Cells to a mm², by region. Regions differ alike in all animals, and `seed` varies that a little.
[[nodiscard]] std::vector<double> cell_densities(const Ontology& ontology, std::uint64_t seed);

// Cells may touch, but never share their middles. `tissue` covers the picture, at any size.
[[nodiscard]] std::vector<SimulatedCell> scatter_cells(const Atlas& atlas,
                                                       std::span<const double> densities,
                                                       const SectionTruth& truth,
                                                       const Mask& tissue, double pixel_um,
                                                       std::uint64_t seed);

// Adds them to `light`, which is the part of the picture that starts at `corner`.
void draw_cells(std::span<const SimulatedCell> cells, Antigen antigen, cv::Point corner,
                Image& light);

}  // namespace jetmatch
