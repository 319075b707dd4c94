#include "jetmatch/ingest/full_section.h"

#include <algorithm>
#include <opencv2/core.hpp>

#include "jetmatch/image/resample.h"

namespace jetmatch {
namespace {

// The background is the median of four corner squares of this side, in pixels.
constexpr int kCornerSide = 16;

int depth_of(const ImageInfo& info) {
  if (info.full_scale == UINT8_MAX) return CV_8U;
  if (info.full_scale == UINT16_MAX) return CV_16U;
  return info.full_scale == INT16_MAX || info.full_scale == INT8_MAX ? CV_16S : CV_32F;
}

}  // namespace

int common_depth(int a, int b) {
  if (a == b || b == CV_8U) return a;
  return a == CV_8U ? b : CV_32F;
}

FullSection::FullSection(const Section& section) : box_(section.box) {
  if (section.channel_files.empty()) add_file(section.source, "");
  for (const ChannelFile& file : section.channel_files) add_file(file.source, file.label);

  const int side = std::min({kCornerSide, box_.width, box_.height});
  std::vector<Image> corners(bands_.size());
  for (const int x : {box_.x, box_.br().x - side}) {
    for (const int y : {box_.y, box_.br().y - side}) {
      for (int i = 0; i < std::ssize(bands_); ++i)
        corners[i].push_back(pixels(i, {x, y, side, side}));
    }
  }
  for (Image& values : corners) {
    cv::patchNaNs(values);
    background_.push_back(quantile(values, 0.5));
  }
}

void FullSection::add_file(const ImageSource& source, const std::string& label) {
  const ImageInfo& info = files_.emplace_back(source).info();
  layout_.depth = common_depth(layout_.depth, depth_of(info));
  layout_.colour = info.colour && label.empty();
  for (int band = 0; const std::string& name : info.channels) {
    bands_.emplace_back(files_.size() - 1, band++);
    if (label.empty()) {
      layout_.channels.push_back(name);
    } else {
      layout_.channels.push_back(info.channels.size() > 1 ? label + " " + name : label);
    }
  }
}

Image FullSection::pixels(int channel, const cv::Rect& area) {
  const auto [file, band] = bands_[channel];
  // Only red, green and blue are written together. Other channels are written one after another.
  if (!layout_.colour) return files_[file].read(area, band);
  if (held_from_ != std::pair(file, area)) held_ = files_[file].read(area);
  held_from_ = {file, area};
  cv::Mat values;
  cv::extractChannel(held_, values, band);
  return values;
}

cv::Mat FullSection::posed(int channel, const Mapping& mapping, const cv::Rect& area) {
  const cv::Rect2d reach = mapping.source_of(area);
  const cv::Rect needed =
      box_ & cv::Rect(cv::Point(cvFloor(reach.x) - 1, cvFloor(reach.y) - 1),
                      cv::Point(cvCeil(reach.br().x) + 1, cvCeil(reach.br().y) + 1));
  if (needed.empty()) return {area.size(), layout_.depth, cv::Scalar(background_[channel])};
  cv::Mat result;
  resampled(pixels(channel, needed), Affine2::translation({-1.0 * needed.x, -1.0 * needed.y}),
            mapping, Affine2::translation({1.0 * area.x, 1.0 * area.y}), area.size(),
            background_[channel])
      .convertTo(result, layout_.depth);
  return result;
}

}  // namespace jetmatch
