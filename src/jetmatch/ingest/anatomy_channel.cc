#include "jetmatch/ingest/anatomy_channel.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "jetmatch/base/statistics.h"
#include "jetmatch/image/channel_choice.h"
#include "jetmatch/image/hot_pixels.h"
#include "jetmatch/image/tile_shading.h"
#include "jetmatch/io/text.h"

namespace jetmatch {
namespace {

// Scans that the choice looks at. They are spread over the series, away from its near-empty ends.
constexpr std::size_t kSamples = 4;
// Files with more channels than this are sampled small and read again, to spare memory.
constexpr std::size_t kMostChannelsKept = 4;
constexpr int kSmallSide = 256;
constexpr std::size_t kMostScansKept = 2 * kSamples;

std::string name_of_channel(const ImageInfo& info, int index) {
  const std::string& name = info.channels[index];
  const bool unique = std::ranges::count(info.channels, name) == 1;
  return unique && !name.empty() && !parse_number(name) ? name : std::to_string(index + 1);
}

// The channels of all a scan's files, as if they were one's. A file of its own is one channel.
ImageInfo describe_scan(const Scan& scan) {
  return scan.in_files ? ImageInfo{.channels = scan.labels} : scan.files[0].info;
}

// Channels of several files, or all of one.
Channels read_all(const Scan& scan, int longest_side) {
  if (!scan.in_files) return read_channels(scan.files[0].source, {.longest_side = longest_side});
  Channels all{describe_scan(scan)};
  for (const Picture& file : scan.files) {
    all.images.push_back(read_image(file.source, {.longest_side = longest_side}));
  }
  return all;
}

}  // namespace

Image ScanPixels::stain() const {
  return channel && shown.images.size() > 1 ? shown.images[*channel] : grey_of(shown);
}

Image ScanPixels::anatomy() const {
  const Image image = stain();
  // Eight bits leave no room above the picture for a pixel to be hot in.
  return without_tile_shading(shown.info.full_scale == UINT8_MAX ? image
                                                                 : without_hot_pixels(image));
}

ScanPixels ScanPixels::reread(const Scan& scan, const cv::Rect& box, int longest_side) const {
  ScanPixels result = *this;
  result.shown = read_channels(scan.files[file].source,
                               {shown.info.colour ? std::nullopt : channel, box, longest_side});
  if (!result.shown.info.colour) result.shown.images = {grey_of(result.shown)};
  return result;
}

AnatomyChannel::AnatomyChannel(std::span<const Scan> scans, const std::string& wanted,
                               int longest_side, const Judge& judge, Run& run)
    : scans_(scans), longest_side_(longest_side), choices_(scans.size()) {
  for (std::size_t i = 0; i < scans.size(); ++i) {
    choices_[i].info = describe_scan(scans[i]);
    if (!scans[i].in_files) choices_[i].failure = scans[i].files[0].failure;
  }
  if (!wanted.empty()) {
    take_users(wanted);
    return;
  }
  std::map<std::pair<bool, std::vector<std::string>>, std::vector<std::size_t>> kinds;
  for (std::size_t i = 0; i < scans.size(); ++i) {
    std::vector<std::string> names = choices_[i].info.channels;
    std::ranges::sort(names);
    if (names.size() > 1) kinds[{choices_[i].info.colour, names}].push_back(i);
  }
  std::map<std::string, std::size_t> chosen;
  for (const auto& [channels, kind] : kinds) {
    if (const std::string named = choose_by_name(kind); !named.empty()) {
      chosen[named + ", chosen by its name"] += kind.size();
    } else if (const std::string best = choose_by_content(kind, judge, run); !best.empty()) {
      chosen[best + ", chosen by its content"] += kind.size();
    }
  }
  for (const auto& [what, count] : chosen) {
    explanation_ +=
        fmt::format("{} channel {}{}", explanation_.empty() ? "The anatomy is" : ";", what,
                    count == scans.size() ? "" : ", in " + counted(count, "image"));
  }
  if (!chosen.empty()) explanation_ += ". --channel picks another.";
}

void AnatomyChannel::take_users(const std::string& wanted) {
  std::vector<std::string> labels;
  for (const Scan& scan : scans_) {
    if (scan.in_files) labels.insert(labels.end(), scan.labels.begin(), scan.labels.end());
  }
  const std::optional<std::string> label = label_meant(sorted_labels(labels), wanted);
  std::string refusal;
  for (std::size_t i = 0; i < scans_.size(); ++i) {
    Choice& choice = choices_[i];
    if (!choice.failure.empty()) continue;
    const Scan& scan = scans_[i];
    const std::string& name = scan.files[0].source.name;
    // A lone file's name may say which channel it is.
    const bool named_so = !scan.in_files && lower_case(scan.labels[0]) == lower_case(wanted) &&
                          (choice.info.colour || choice.info.channels.size() == 1);
    try {
      if (scan.in_files && !label && parse_number(wanted)) {
        throw std::runtime_error(fmt::format("{}: it has no file for channel {}; it has {}.", name,
                                             wanted, fmt::join(scan.labels, ", ")));
      }
      if (!named_so)
        choice.channel =
            find_channel(choice.info, scan.in_files ? label.value_or(wanted) : wanted, name);
      explanation_ = fmt::format("The anatomy is channel {}, as you asked.", wanted);
    } catch (const std::runtime_error& error) {
      choice.failure = error.what();
      if (refusal.empty()) refusal = choice.failure;
    }
  }
  if (explanation_.empty() && !refusal.empty()) throw std::runtime_error(refusal);
}

std::string AnatomyChannel::choose(std::span<const std::size_t> kind, const ImageInfo& example,
                                   int channel) {
  std::string name = name_of_channel(example, channel);
  for (const std::size_t i : kind) {
    choices_[i].channel = find_channel(choices_[i].info, name, scans_[i].name);
  }
  return name;
}

std::string AnatomyChannel::choose_by_name(std::span<const std::size_t> kind) {
  const ImageInfo& info = choices_[kind[0]].info;
  const auto best = std::ranges::max_element(info.channels, {}, counterstain_rank);
  if (counterstain_rank(*best) == 0) return {};
  return choose(kind, info, static_cast<int>(best - info.channels.begin()));
}

std::string AnatomyChannel::choose_by_content(std::span<const std::size_t> kind, const Judge& judge,
                                              Run& run) {
  const ImageInfo& info = choices_[kind[0]].info;
  const bool keep = info.channels.size() <= kMostChannelsKept && decoded_count_ < kMostScansKept;
  std::vector<Channels> samples(std::min(kSamples, kind.size()));
  const auto scan_of = [&](std::size_t i) {
    return kind[spread_index(i, samples.size(), kind.size())];
  };
  run.for_each("Choosing a channel", samples.size(), [&](std::size_t i) {
    const Scan& scan = scans_[scan_of(i)];
    // A failure is reported when its turn comes.
    static_cast<void>(failure_of([&] {
      samples[i] = read_all(scan, keep ? longest_side_ : kSmallSide);
      if (keep && !scan.in_files) choices_[scan_of(i)].decoded = samples[i];
    }));
  });
  if (keep) decoded_count_ += samples.size();
  // An injection site shows in a few sections only, so one sample with separate dyes is enough.
  std::erase_if(samples, [](const Channels& sample) {
    return sample.images.empty() || (sample.info.colour && is_one_picture(sample.images));
  });
  if (info.colour && samples.empty()) return {};

  std::vector<std::vector<Image>> by_channel(info.channels.size());
  for (const Channels& sample : samples) {
    for (int c = 0; c < std::ssize(by_channel); ++c)
      by_channel[c].push_back(
          sample.images[find_channel(sample.info, name_of_channel(info, c), "")]);
  }
  for (const std::size_t i : kind) choices_[i].by_content = true;
  return choose(kind, info, best_channel(by_channel, judge, run));
}

const Picture& AnatomyChannel::likely_file(std::size_t index) const {
  const Scan& scan = scans_[index];
  return scan.files[scan.in_files ? choices_[index].channel.value_or(0) : 0];
}

ScanPixels AnatomyChannel::read(std::size_t index) {
  const Scan& scan = scans_[index];
  Choice& choice = choices_[index];
  if (!choice.failure.empty()) throw std::runtime_error(choice.failure);
  ScanPixels pixels{.shown = std::exchange(choice.decoded, {})};
  if (scan.in_files) {
    pixels.file = choice.channel.value_or(0);
  } else {
    pixels.channel = choice.channel;
  }
  if (pixels.shown.images.empty()) {
    pixels.shown.info = choice.info;
    pixels = pixels.reread(scan, {}, longest_side_);
  } else if (!choice.info.colour) {
    pixels.shown.images = {pixels.shown.images[choice.channel.value()]};
  }
  if (choice.by_content && choice.info.colour && is_bright_field(pixels.shown.images)) {
    pixels.channel.reset();
  } else if (scan.in_files || (choice.channel && choice.info.channels.size() > 1)) {
    pixels.channel_name = name_of_channel(choice.info, choice.channel.value_or(0));
  }
  return pixels;
}

}  // namespace jetmatch
