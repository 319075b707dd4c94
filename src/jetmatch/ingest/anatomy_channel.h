#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "jetmatch/base/run.h"
#include "jetmatch/image/judge.h"
#include "jetmatch/ingest/channel_files.h"
#include "jetmatch/io/image_file.h"

namespace jetmatch {

// A scan's anatomy channel, as read.
struct ScanPixels {
  // Index into the scan's files.
  std::size_t file = 0;
  // Within that file; absent for the luminance of colour.
  std::optional<int> channel;
  // As --channel would name it.
  std::string channel_name;
  // All three channels of colour, or else the anatomy channel alone.
  Channels shown;

  // The channel as the file has it.
  [[nodiscard]] Image stain() const;
  // Without hot pixels and the shading of tiles.
  [[nodiscard]] Image anatomy() const;
  // Another box or size of the same.
  [[nodiscard]] ScanPixels reread(const Scan& scan, const cv::Rect& box, int longest_side) const;
};

// The one channel that shows the anatomy throughout a series. If a folder mixes files with
// different sets of channels, each kind gets a choice of its own.
class AnatomyChannel {
 public:
  // `wanted` is --channel. Without it the choice is by a counterstain's name, or else by the
  // content of a few scans, on which `judge`, if any, has the last word. Throws if no scan has the
  // channel that is wanted.
  AnatomyChannel(std::span<const Scan> scans, const std::string& wanted, int longest_side,
                 const Judge& judge, Run& run);

  // Once for each scan, from any thread. Throws if it is unreadable or lacks the channel.
  [[nodiscard]] ScanPixels read(std::size_t index);

  // The file that stands for a scan which cannot be read.
  [[nodiscard]] const Picture& likely_file(std::size_t index) const;

  // For the summary; empty if there was nothing to choose.
  [[nodiscard]] const std::string& explanation() const { return explanation_; }

 private:
  struct Choice {
    ImageInfo info;
    // Why the scan cannot be read, if that is known already.
    std::string failure;
    // Absent for the luminance of colour, or the only channel.
    std::optional<int> channel;
    bool by_content = false;
    // What choosing has decoded, so that no file is decoded twice.
    Channels decoded;
  };

  void take_users(const std::string& wanted);
  // Each returns the name of the channel that it picks for `kind`, if any.
  std::string choose_by_name(std::span<const std::size_t> kind);
  std::string choose_by_content(std::span<const std::size_t> kind, const Judge& judge, Run& run);
  std::string choose(std::span<const std::size_t> kind, const ImageInfo& example, int channel);

  std::span<const Scan> scans_;
  int longest_side_;
  std::vector<Choice> choices_;
  std::size_t decoded_count_ = 0;
  std::string explanation_;
};

}  // namespace jetmatch
