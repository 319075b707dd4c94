#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <vector>

#include "jetmatch/study/edit.h"

namespace jetmatch {

enum class Direction { kBack, kForward };

// What one window has done, and undone.
class History {
 public:
  struct Step {
    // The picture as the step leaves it.
    Edit picture;
    // The step holds only while its picture was last edited at this time. Otherwise it would take
    // back what another window did.
    std::int64_t expected = 0;
  };

  // `before` was changed at `time`.
  void record(Edit before, std::int64_t time);
  // Null if there is none.
  [[nodiscard]] const Step* next(Direction direction) const;
  // That step has replaced `present`, at `time`.
  void advance(Direction direction, Edit present, std::int64_t time);
  void drop(Direction direction) { steps(direction).pop_back(); }

 private:
  [[nodiscard]] std::deque<Step>& steps(Direction direction) {
    return steps_[static_cast<int>(direction)];
  }

  std::array<std::deque<Step>, 2> steps_;
};

}  // namespace jetmatch
