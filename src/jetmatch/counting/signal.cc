#include "jetmatch/counting/signal.h"

#include <fmt/format.h>

#include <algorithm>

#include "jetmatch/ingest/channel_files.h"
#include "jetmatch/ingest/pyramids.h"
#include "jetmatch/io/image_file.h"
#include "jetmatch/io/text.h"

namespace jetmatch {
namespace {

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

Signal signal_of(const SurveyedImage& image, const std::string& channel,
                 std::span<const std::string> labels) {
  const bool split = !image.channel_files.empty();
  const ImageSource& source = split ? file_of(image, channel, labels) : image.source;
  const ImageInfo info = describe_image(source);
  if (info.size != image.size) {
    throw std::runtime_error(fmt::format(
        "{} is {} x {}, but was placed as {} x {}. If it is a resized copy, give its folder with "
        "--images.",
        source.name, info.size.width, info.size.height, image.size.width, image.size.height));
  }
  const int index = split ? 0 : find_channel(info, channel, source.name);
  return {pyramid_of(source, split ? std::nullopt : std::optional(index)), info.full_scale,
          split ? "" : info.channels[index]};
}

}  // namespace jetmatch
