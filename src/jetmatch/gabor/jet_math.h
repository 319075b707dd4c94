#pragma once

#include <array>
#include <cstddef>

#include <span>

#include "jetmatch/gabor/jet_contrast.h"

// The inner loops of matching, as vector code. `size` is always a multiple of 8.
namespace jetmatch::jet_math {

// A weighted sum of four jets.
struct Blend {
  std::array<const float*, 4> jets;
  std::array<float, 4> weights;
};

[[nodiscard]] float dot(const float* a, const float* b, std::size_t size);

// out[i] = dot(jet, base + offsets[i])
void dots(const float* jet, const float* base, const std::size_t* offsets, std::size_t count,
          std::size_t size, float* out);

// The dot product of a unit jet with the blend brought to unit length.
[[nodiscard]] float cosine(const float* unit_jet, const Blend& blend, std::size_t size);

// Unit jets end to end, and the factors that restore their raw values.
struct ScaledJets {
  const float* jets;
  const float* lengths;
};

// For each of `count` pairs, the squared distance between their first `channels` raw values.
void squared_distances(ScaledJets a, ScaledJets b, std::size_t count, std::size_t channels,
                       std::size_t size, float* out);

// The squared distances between each of four rows and each of four others, row by row. `size` is a
// multiple of kWidestVector.
inline constexpr std::size_t kTileRows = 4;
inline constexpr std::size_t kWidestVector = 16;
void distance_tile(const float* rows, const float* others, std::size_t size, float* out);

// Places, and what each costs.
struct Places {
  const float* x;
  const float* y;
  const float* costs;
  std::size_t count;
};

// A further cost: `strength` times the squared distance from (x, y).
struct Pull {
  float x = 0;
  float y = 0;
  float strength = 0;
};

// The index of the first of the cheapest places, if it costs less than `bound`; otherwise their
// count. That may be any number up to 2^24.
[[nodiscard]] std::size_t cheapest(const Places& places, const Pull& pull, float bound);

// Evens out the magnitudes of `count` jets of 8 orientations and `kernels` values, and adds
// `weight` times their unit jets, of `size` floats each, to `sum`.
void add_evened(const float* magnitudes, std::size_t count, std::size_t kernels, std::size_t size,
                const JetContrast& contrast, float weight, float* sum);

// A table of shifts has this many columns, of which the last is unused, and one row fewer.
inline constexpr int kShiftColumns = 8;
inline constexpr int kShiftRows = kShiftColumns - 1;

// table[row][column] = the sum over channels c of jet[c] * planes[c][row][column], for planes that
// are `plane_step` floats apart, with rows `row_step` apart.
void shift_table(std::span<const float> jet, const float* planes, int plane_step, int row_step,
                 float* table);

}  // namespace jetmatch::jet_math
