#include "jetmatch/commands/regions/measure.h"

#include <fmt/format.h>

#include <algorithm>
#include <opencv2/core.hpp>

#include "jetmatch/ingest/channel_files.h"
#include "jetmatch/io/box_reader.h"
#include "jetmatch/io/text.h"

namespace jetmatch {
namespace {

// Enough to span a row of a slide's tiles.
constexpr int kBandPixels = 1 << 23;

// A channel that was saved as a file of its own may be tinted, so its brightest colour stands for
// it.
cv::Mat brightest_of(const cv::Mat& band) {
  std::vector<cv::Mat> colours;
  cv::split(band, colours);
  for (const cv::Mat& colour : colours) cv::max(colours[0], colour, colours[0]);
  return colours[0];
}

const ImageSource& file_of(const SurveyedImage& image, const std::string& channel,
                           std::span<const std::string> labels) {
  const std::string label = label_meant(labels, channel).value_or(channel);
  std::vector<std::string> own;
  for (const ChannelFile& file : image.channel_files) {
    if (folded(file.label) == folded(label)) return file.source;
    own.push_back(file.label);
  }
  throw std::runtime_error(fmt::format("{} has no channel \"{}\"; its files are {}.",
                                       image.source.name, label, fmt::join(own, ", ")));
}

}  // namespace

std::vector<std::vector<std::string>> channel_labels(const Survey& survey) {
  std::vector<std::vector<std::string>> labels(survey.placed.series.size());
  for (const Section& section : survey.placed.sections) {
    for (const ChannelFile& file : section.channel_files)
      labels[section.series].push_back(file.label);
  }
  std::ranges::transform(labels, labels.begin(), sorted_labels);
  return labels;
}

Measurement measure(const Survey& survey, const SurveyedImage& image, std::size_t section,
                    const std::string& channel, std::span<const std::string> labels, Run& run) {
  const bool split = !image.channel_files.empty();
  const ImageSource& source = split ? file_of(image, channel, labels) : image.source;
  BoxReader reader(source);
  const ImageInfo& info = reader.info();
  if (info.size != image.size) {
    throw std::runtime_error(fmt::format(
        "{} is {} x {}, but was placed as {} x {}. If it is a resized copy, give its folder with "
        "--images.",
        source.name, info.size.width, info.size.height, image.size.width, image.size.height));
  }
  const int index = split ? 0 : find_channel(info, channel, source.name);

  const SectionMap map = survey.map(image, section);
  const cv::Rect box = map.extent() & cv::Rect({}, info.size);
  IntensityMeter meter(2 * survey.atlas->atlas.ontology.size());
  const int band_rows = std::max(1, kBandPixels / std::max(1, box.width));
  for (int top = box.y; top < box.br().y; top += band_rows) {
    run.throw_if_cancelled();
    const cv::Rect area = cv::Rect(box.x, top, box.width, band_rows) & box;
    Image values;
    (split ? brightest_of(reader.read(area)) : reader.read(area, index)).convertTo(values, CV_32F);
    meter.add(map, values, Affine2::translation({1.0 * box.x, 1.0 * top}));
  }
  return {meter.finish(info.full_scale), info.full_scale, split ? "" : info.channels[index]};
}

}  // namespace jetmatch
