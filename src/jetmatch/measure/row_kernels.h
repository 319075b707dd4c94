#pragma once

#include <span>
#include <vector>

namespace jetmatch {

// Vector loops along rows of `count` values. No result depends on its place in the row, so an
// image gives the same bits however it is cut into tiles.

using RowPointers = std::span<const float* const>;

// out[x] is the sum of weights[k] * rows[k][x].
void weigh_rows(RowPointers rows, const float* weights, int count, float* out);
void least_of_rows(RowPointers rows, int count, float* out);
void greatest_of_rows(RowPointers rows, int count, float* out);

// out[x] gains the sum of weights[k * starts.size() + x] * line[starts[x] + k].
void add_taps(const float* line, std::span<const int> starts, std::span<const float> weights,
              float* out);

// Each x at which row[x] is over `least`, and no less than row[x - 1] and row[x + 1].
void find_crests(const float* row, int count, float least, std::vector<int>& crests);

}  // namespace jetmatch
