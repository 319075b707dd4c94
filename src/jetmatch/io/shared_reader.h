#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "jetmatch/io/box_reader.h"

namespace jetmatch {

// A BoxReader for any number of threads. They decode a tiled file side by side, and take turns at
// any other, which is decoded only once.
class SharedReader {
 public:
  explicit SharedReader(const ImageSource& source);

  [[nodiscard]] const ImageSource& source() const { return source_; }
  [[nodiscard]] const ImageInfo& info() const { return info_; }
  // One channel, or all of them interleaved.
  [[nodiscard]] cv::Mat read(const cv::Rect& box, std::optional<int> channel = {});

 private:
  ImageSource source_;
  ImageInfo info_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<BoxReader>> idle_;
  bool tiled_ = false;
};

}  // namespace jetmatch
