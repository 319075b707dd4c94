#pragma once

#include <filesystem>
#include <functional>
#include <opencv2/core/mat.hpp>
#include <optional>

namespace jetmatch {

struct TiffLayout {
  cv::Size size;
  int pages = 1;
  // CV_8U, CV_16U, or CV_32S for unsigned 32-bit values.
  int depth = CV_32S;
  // Worth its time for labels, not for pictures.
  bool compressed = true;
  // A pixel's width and height.
  std::optional<cv::Size2d> pixel_um;
};

// Writes pages of unsigned integers. It asks for them in order, a band of rows at a time, so memory
// does not grow with the image. Errors are std::runtime_error and name the file.
void write_tiff_stack(const std::filesystem::path& path, const TiffLayout& layout,
                      const std::function<cv::Mat(int page, cv::Range rows)>& band);

}  // namespace jetmatch
