#pragma once

#include <functional>
#include <vector>

#include "jetmatch/placement/album.h"

#include "jetmatch/placement/product.h"

namespace jetmatch {

// An album's pages in runs that are drawn together.
struct Sheets {
  std::vector<int> first_pages;
  // A sketch in each row, for the pages of one sheet.
  std::function<Matrix(std::size_t sheet)> draw;
};

// Fills in the basis and coordinates of an album that has its pages. Only a sample of the sketches
// is ever in memory at once.
void compress_into(Album& album, const Sheets& sheets, int components, Run& run);

}  // namespace jetmatch
