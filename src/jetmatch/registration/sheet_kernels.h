#pragma once

#include <array>

namespace jetmatch {

// The inner loops of an elastic fit, on the processor's widest vectors. A field holds `half` values
// of x, and then as many of y. Every count is a multiple of kSheetBlock.
inline constexpr int kSheetBlock = 16;

// Weights between each node and the one that is offsets[k] after it. The first offset is 0.
struct Stencil {
  static constexpr int kSize = 7;
  std::array<int, kSize> offsets;
  std::array<const float*, kSize> weights;
};

// A symmetric 2 x 2 matrix for each node: xx, xy and yy.
using NodeMatrices = std::array<const float*, 3>;

// Sets all of `result` but a margin at both ends of each half, which no offset may exceed.
void apply_stencil(const Stencil& stencil, const float* field, int half, int margin, float* result);

// Adds each node's matrix times its vector to `sum`, and returns the product of `field` and `sum`.
float add_products(const NodeMatrices& matrices, const float* field, int half, float* sum);

// y = a x + b y
void mix_fields(float a, const float* x, float b, int half, float* y);

}  // namespace jetmatch
