#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "jetmatch/geometry/mapping.h"
#include "jetmatch/image/likeness.h"
#include "jetmatch/image/pyramid.h"
#include "jetmatch/study/correction.h"
#include "jetmatch/study/image_source.h"
#include "jetmatch/study/marks.h"

namespace jetmatch {

// One channel of a section that was saved as a file of its own.
struct ChannelFile {
  ImageSource source;
  // What the file's name calls the channel, such as "DAPI" or "ch02".
  std::string label;
  // As in ScanRecord.
  std::string digest;
};

// Saving a picture again, even as JPEG, keeps this much of its look. A shift by a hundredth does
// not.
inline constexpr double kLeastUnchangedLikeness = 0.95;

// What was learnt of a picture when it was opened. The sections on it share this.
struct ScanRecord {
  // The name of its file. The source's name adds the scene, if the file has several.
  std::string file;
  // What the file calls it; may be empty.
  std::string scene;
  // Its place among the scenes that are sections, from 1.
  int scene_number = 1;
  // Whether the file holds other pictures, if only a label, so that a scene's name matters.
  bool shares_file = false;

  // These are as in ImageInfo.
  std::optional<double> stated_pixel_um;
  double pixel_aspect = 1;
  std::optional<Calibration> calibration;
  cv::Rect slide;

  // The fingerprint: of the file's bytes, and of what the whole picture shows. Version 1 of
  // placement.json has neither.
  std::string digest;
  Look look;
};

// Where a section is among the user's files. Tables name it by (source.name, part).
struct Section {
  // The file with the anatomy.
  ImageSource source;
  ScanRecord scan;
  // If the series has its channels in separate files, all that this section has, `source` included.
  std::vector<ChannelFile> channel_files;
  // Counted from 1, of `parts` on the slide.
  int part = 1;
  int parts = 1;
  cv::Size file_size;
  // The pixels of the file that were looked at: all, unless the section is a small part of it.
  cv::Rect box;

  // Which series it is in, from 0. Each folder is one, or one for each animal.
  int series = 0;
  // Absent if the names give no order. A correction's number is already applied.
  std::optional<int> nr;
  // A pixel's width: the user's, or else the file's own.
  std::optional<double> pixel_size_um;
  // The anatomy channel, as --channel would name it. Empty for grey, or the luminance of colour.
  std::string channel;
  Correction correction;
  // These are in the pixels of the box.
  std::vector<Landmark> landmarks;
  // Tissue to leave out of fits, counts and areas.
  Contours damage;
  // Tissue that a person has painted in, where it was taken for glass.
  Contours restored;
  // If a person has divided its slide, the pixels of the file that are its own.
  Contours claim;
  // Of its whole picture, and only on the first part.
  Marks marks;
  // A hash of what --corrections, --landmarks and --damage said of it. Empty if that was nothing.
  std::string given;
  // A person has worked on it, so later runs keep its fit.
  bool by_hand = false;
  // When a person last changed its picture, in milliseconds since 1970; 0 if never.
  std::int64_t edited_at = 0;

  // Its box in the anatomy channel, with any neighbours on the slide painted out.
  Pyramid anatomy;

  // Why it could not be read, if so. It then has no size or box.
  std::string failure;
  // Differs between any two sections of one run.
  std::size_t key = 0;

  // The size that its box would have in square pixels of the same width.
  [[nodiscard]] cv::Size2d square_size() const {
    return {1.0 * box.width, box.height * scan.pixel_aspect};
  }
  // What its exported picture shows.
  [[nodiscard]] cv::Rect frame() const { return parts > 1 ? box : cv::Rect({}, file_size); }
  // From the pixels of such a picture, of any size, to those of the box.
  [[nodiscard]] Affine2 picture_to_box(cv::Size picture) const {
    const cv::Rect shown = frame();
    return {1.0 * shown.width / picture.width,
            0,
            1.0 * (shown.x - box.x),
            0,
            1.0 * shown.height / picture.height,
            1.0 * (shown.y - box.y)};
  }
  // For messages: "slide2.tif, part 3".
  [[nodiscard]] std::string title() const {
    return parts > 1 ? source.name + ", part " + std::to_string(part) : source.name;
  }
};

}  // namespace jetmatch
