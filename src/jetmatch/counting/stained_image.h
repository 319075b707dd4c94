#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "jetmatch/counting/survey.h"

namespace jetmatch {

class SharedReader;

// One channel of a whole image.
struct Signal {
  Pyramid pixels;
  double full_scale = 0;
  // What the file calls the channel, if anything.
  std::string channel;
};

// One of the user's images as a source of stains. Copies share their open files, and any number of
// threads may use them. Errors are std::runtime_error and name the file.
class StainedImage {
 public:
  // `labels` are those of the channel files of its series.
  StainedImage(SurveyedImage image, std::vector<std::string> labels);

  [[nodiscard]] const SurveyedImage& image() const { return image_; }

  // `channel` is a name or a number from 1, or DAB or hematoxylin for a colour picture. Empty means
  // the only stain, in whatever tint. Bright field gives optical density, so
  // that stain is always bright.
  [[nodiscard]] Signal stain(const std::string& channel, bool bright_field) const {
    return read(channel, bright_field ? Form::kDensity : Form::kFinite);
  }
  // The same in the file's own values, with any that are not finite; only a dye is a density.
  [[nodiscard]] Signal values(const std::string& channel) const {
    return read(channel, Form::kRaw);
  }
  // Whether `channel` is a dye that stain() takes apart from the other.
  [[nodiscard]] bool unmixes(const std::string& channel) const;
  [[nodiscard]] bool looks_bright(const std::string& channel) const;
  // Those that may hold cells, if the user names none: all but counterstains, and but the colours
  // that are empty or repeat another.
  [[nodiscard]] std::vector<std::string> likely_channels() const;

  // Frees what was decoded, once no Signal uses it. Files are opened again as needed.
  void close() const;

 private:
  enum class Form { kRaw, kFinite, kDensity };
  struct Plane {
    std::shared_ptr<SharedReader> file;
    // Absent for the brightest of a file's colours.
    std::optional<int> index;
    std::string name;
  };
  struct Files {
    std::mutex mutex;
    std::map<std::string, std::shared_ptr<SharedReader>> by_name;
  };

  [[nodiscard]] std::shared_ptr<SharedReader> open(const ImageSource& source) const;
  [[nodiscard]] Signal read(const std::string& channel, Form form) const;
  [[nodiscard]] Plane plane_of(const std::string& channel) const;

  SurveyedImage image_;
  std::vector<std::string> labels_;
  std::shared_ptr<Files> files_ = std::make_shared<Files>();
};

// One for each of the survey's images. Where no pixel size is known, they have the one that fits
// the atlas.
[[nodiscard]] std::vector<StainedImage> stained_images(const Survey& survey);

// The one that a section of their survey is on.
[[nodiscard]] const StainedImage& image_with(std::size_t section,
                                             std::span<const StainedImage> images);

// Whether most of a few of the images are dark on bright in this channel.
[[nodiscard]] bool is_bright_field(std::span<const StainedImage> images,
                                   const std::string& channel);

}  // namespace jetmatch
