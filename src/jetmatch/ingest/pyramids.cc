#include "jetmatch/ingest/pyramids.h"

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "jetmatch/image/slide.h"
#include "jetmatch/ingest/anatomy_channel.h"
#include "jetmatch/ingest/edited.h"

namespace jetmatch {
namespace {

// As read_sections looks at a slide.
constexpr int kSlideSide = 1024;

// The index of the anatomy within its own file, if that has several channels.
std::optional<int> channel_of(const ImageSource& source, const std::string& channel) {
  if (channel.empty()) return std::nullopt;
  return find_channel(describe_image(source), channel, source.name);
}

class AnatomyReader {
 public:
  explicit AnatomyReader(const Section& section)
      : source_(section.source),
        channel_(section.channel_files.empty() ? section.channel : ""),
        box_(section.box),
        file_({}, section.file_size),
        plot_(plot_of(section)) {}

  Image read(const cv::Rect& box, int longest_side) {
    const cv::Rect in_file = box + box_.tl();
    const ScanPixels pixels = read_file(in_file, longest_side);
    // Shading shows only in the whole.
    Image image = in_file == box_ ? pixels.anatomy() : pixels.stain();
    if (box_ == file_ && plot_.claim.empty()) return image;
    std::call_once(split_,
                   [&] { slide_ = section_in(read_file({}, kSlideSide).anatomy(), plot_); });
    isolate(image, in_shares(in_file, file_), slide_, 0);
    return image;
  }

 private:
  [[nodiscard]] ScanPixels read_file(const cv::Rect& box, int longest_side) const {
    const std::optional<int> channel = channel_of(source_, channel_);
    return {.channel = channel, .shown = read_channels(source_, {channel, box, longest_side})};
  }

  ImageSource source_;
  std::string channel_;
  cv::Rect box_;
  cv::Rect file_;
  Plot plot_;
  std::once_flag split_;
  Slide slide_;
};

}  // namespace

Channels shown_of(const Section& section, const cv::Rect& box, int longest_side) {
  const bool whole = describe_image(section.source).colour || !section.channel_files.empty();
  Channels shown =
      read_channels(section.source,
                    {channel_of(section.source, whole ? "" : section.channel), box, longest_side});
  if (!shown.info.colour) shown.images = {grey_of(shown)};
  return shown;
}

Pyramid anatomy_of(const Section& section) {
  return {section.box.size(),
          std::bind_front(&AnatomyReader::read, std::make_shared<AnatomyReader>(section))};
}

}  // namespace jetmatch
