#pragma once

#include <optional>
#include <string>

#include "jetmatch/study/brain.h"

namespace jetmatch {

// What a person can say of the signal in the picture that a section is on. No fit changes.
// Positions are in the pixels of its file. What makes no sense throws std::invalid_argument.
class Marking {
 public:
  Marking(Brain& brain, std::size_t section);

  // Takes the place of any mark at that very pixel. With no `is_cell`, that one only goes.
  void cell(const std::string& channel, PixelPoint pixel, std::optional<bool> is_cell);
  void tune(CellTuning tuning);
  void click(const std::string& track, PixelPoint pixel, bool on);

 private:
  void check(PixelPoint pixel, std::size_t count) const;

  const Brain& brain_;
  Section& first_;
};

}  // namespace jetmatch
