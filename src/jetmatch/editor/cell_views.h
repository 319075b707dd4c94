#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "jetmatch/counting/cell_channels.h"

namespace jetmatch {

// The cells that `regions --detect` would count, a tile at a time. Any number of threads may use it
// at once. It throws what detection does.
class CellViews {
 public:
  // The channels of the picture that section `index` is on, as Marks call them, the likeliest
  // first.
  [[nodiscard]] static std::vector<std::string> channels(const Survey& survey, std::size_t index);

  // As a person has tuned them, or else as they are found.
  [[nodiscard]] CellChannel settings(const Survey& survey, const std::string& channel, Run& run);

  // Those of a tile at full resolution, down to `least_score`. One that a person added has none.
  [[nodiscard]] std::vector<FoundCell> cells(const Survey& survey, std::size_t index,
                                             const std::string& channel, cv::Point tile,
                                             double least_score, Run& run);

 private:
  std::mutex mutex_;
  std::map<std::string, CellChannel> settings_;
  // Only the last is kept, since it may hold a whole decoded scan.
  std::string finder_key_;
  std::shared_ptr<const CellFinder> finder_;
};

}  // namespace jetmatch
