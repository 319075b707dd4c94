#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <future>
#include <list>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "jetmatch/io/shared_reader.h"
#include "jetmatch/study/section.h"

namespace jetmatch {

// One channel of a scan, and the values that suit it as black and white.
struct ScanChannel {
  std::string name;
  bool is_anatomy = false;
  // One of the red, green and blue of a picture in colour.
  bool is_primary = false;
  float low = 0;
  float high = 0;
  // The brightest that it could be.
  double full_scale = 0;
};

// How a channel is to be shown.
struct Lamp {
  int channel = 0;
  std::array<std::uint8_t, 3> rgb{};
  double low = 0;
  double high = 0;
};

// As in Pyramid, of a whole file.
struct ScanTile {
  int level = 0;
  int column = 0;
  int row = 0;
};

// The pixels of a brain's scans, of which those used last stay in memory. Any number of threads may
// use it at once. It throws std::runtime_error for a scan that is gone or has changed since it was
// placed, and std::invalid_argument for a tile or channel that does not exist.
class ScanViews {
 public:
  // Section::anatomy, but its overview is read once.
  [[nodiscard]] Pyramid anatomy(const Section& section);
  [[nodiscard]] std::vector<ScanChannel> channels(const Section& section);
  // Every channel, in the file's own values.
  [[nodiscard]] std::vector<Image> pixels(const Section& section, const ScanTile& tile);
  // As JPEG, with the light of the lamps added up.
  [[nodiscard]] std::string picture(const Section& section, const ScanTile& tile,
                                    std::span<const Lamp> lamps);

 private:
  using Images = std::vector<Image>;
  struct Kept {
    std::string key;
    std::shared_future<Images> images;
    std::size_t bytes = 0;
  };
  struct OpenFile {
    std::string key;
    std::shared_ptr<SharedReader> reader;
  };

  [[nodiscard]] Images kept(const std::string& key, const std::function<Images()>& read);
  // Returns what tells this state of the file from any other.
  std::string check(const Section& section);
  [[nodiscard]] Images read(const ImageSource& source, const cv::Rect& box, int level);

  std::mutex mutex_;
  // The latest first.
  std::list<Kept> kept_;
  std::mutex files_mutex_;
  std::list<OpenFile> files_;
};

}  // namespace jetmatch
