#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <vector>

#include "jetmatch/io/decode/tiff_description.h"
#include "jetmatch/io/decode/tiff_page.h"

namespace jetmatch::decode {

// All that a TIFF's directories say.
struct TiffIndex {
  std::vector<Page> pages;
  // Never empty. Pages that are in none are smaller copies, later time points or unexplained.
  std::vector<TiffScene> scenes;
  int unexplained_pages = 0;
  std::optional<Calibration> calibration;
};

[[nodiscard]] std::shared_ptr<const TiffIndex> index_of_tiff(const std::filesystem::path& path);

}  // namespace jetmatch::decode
