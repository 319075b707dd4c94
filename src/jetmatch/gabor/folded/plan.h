#pragma once

#include <vector>

#include "jetmatch/gabor/folded/fft_plan.h"
#include "jetmatch/gabor/transform.h"

// The folded Gabor transform.
//
// A kernel's spectrum is a Gaussian, so it is a window along x times a window along y. To sample
// the response at every s-th pixel, the windowed spectrum is folded (added up modulo period / s)
// and only that small grid is transformed back, which is exact. Rows and columns outside the
// windows are never transformed.
namespace jetmatch::folded {

// Floats in the widest vector that we use. Buffers are padded to it.
inline constexpr int kMostLanes = 16;

// One direction of the image. Frequencies are in cycles a period.
struct Axis {
  int pixels;
  int nodes;
  // Node i is element i * node_step of the inverse transform.
  int node_step;
  // A large output is made in several sweeps, so that the partial result stays in the cache.
  // Sweep s makes nodes s, s + sweeps, ... by folding further, with the image shifted by s nodes.
  int sweeps;
  FftPlan forward;
  FftPlan inverse;
  // The forward transform's input table, which also continues the edge pixels outwards.
  std::vector<int> pixel_table;
  // The frequencies that any filter needs, as elements of the forward transform's output.
  std::vector<int> bins;
  // [sweep][bin]: the factor that shifts the image.
  std::vector<std::complex<float>> shifts;

  [[nodiscard]] int nodes_in(int sweep) const { return (nodes - sweep + sweeps - 1) / sweeps; }
};

// A filter's spectrum along one axis.
struct Window {
  // Index in Axis::bins of the first weight.
  int first;
  int width;
  // Frequencies that remain after folding: the lesser of the width and the inverse's length.
  int slots;
  // `width` values, then a vector's worth of zeros.
  std::vector<float> weights;
  // The inverse transform's input table: a slot, or kEmptySlot.
  std::vector<int> table;
};

// Whoever fills the slots puts a zero before the first.
inline constexpr int kEmptySlot = -1;

// One Gaussian in the spectrum: a kernel's main term, or the blur that the kernels of a scale
// subtract to be free of DC. A blur comes before its kernels, and is left out when negligible.
struct Filter {
  static constexpr int kBlur = -1;

  int kernel;
  float blur_share;
  Window x;
  Window y;
  // Where the slots along x start in a row of the partial result.
  int offset;
};

struct Plan {
  Plan(const Bank& bank, cv::Size size, int stride, Border border);

  Bank bank;
  int stride;
  Axis x;
  Axis y;
  std::vector<Filter> filters;
  // Slots in a row of the partial result, for all filters.
  int partial_width = 0;
};

}  // namespace jetmatch::folded
