#pragma once

#include <memory>

#include "jetmatch/io/image_file.h"

namespace jetmatch {

// Any boxes of one image at full resolution, in any order. A tiled file is decoded as needed; any
// other is decoded once, to a temporary file if it is large. For one thread at a time.
class BoxReader {
 public:
  explicit BoxReader(const ImageSource& source);
  BoxReader(BoxReader&&) noexcept;
  ~BoxReader();

  [[nodiscard]] const ImageInfo& info() const;
  // Whether a box costs only its own pixels, so that a second reader repeats no work.
  [[nodiscard]] bool is_tiled() const;

  // Every channel, interleaved, in the file's own depth (float if OpenCV has none such). What is
  // transparent is white in 8-bit colour and black otherwise. `box` must lie within the image.
  [[nodiscard]] cv::Mat read(const cv::Rect& box);
  // The same for one channel, counted from 0.
  [[nodiscard]] cv::Mat read(const cv::Rect& box, int channel);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace jetmatch
