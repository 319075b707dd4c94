#pragma once

#include <vector>

#include "jetmatch/geometry/mapping.h"
#include "jetmatch/io/box_reader.h"
#include "jetmatch/io/ome_tiff.h"
#include "jetmatch/study/section.h"

namespace jetmatch {

// Every channel of a section at full resolution, from its one file or several.
class FullSection {
 public:
  explicit FullSection(const Section& section);

  // Its depth, channels and colour.
  [[nodiscard]] const OmeLayout& layout() const { return layout_; }
  // The value of each channel on the empty slide.
  [[nodiscard]] const std::vector<float>& background() const { return background_; }

  // The part `area` of the stack, where `mapping` puts the file's pixels.
  [[nodiscard]] cv::Mat posed(int channel, const Mapping& mapping, const cv::Rect& area);

 private:
  void add_file(const ImageSource& source, const std::string& label);
  // `area` is in the file's pixels.
  [[nodiscard]] Image pixels(int channel, const cv::Rect& area);

  cv::Rect box_;
  OmeLayout layout_;
  std::vector<float> background_;
  std::vector<BoxReader> files_;
  // The file and band of each channel.
  std::vector<std::pair<std::size_t, int>> bands_;
  // The latest read, which the next channel is likely to want too.
  std::pair<std::size_t, cv::Rect> held_from_;
  cv::Mat held_;
};

// The narrowest depth that holds the values of both.
[[nodiscard]] int common_depth(int a, int b);

}  // namespace jetmatch
