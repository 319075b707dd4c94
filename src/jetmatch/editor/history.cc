#include "jetmatch/editor/history.h"

namespace jetmatch {
namespace {

constexpr std::size_t kMostSteps = 500;

}  // namespace

void History::record(Edit before, std::int64_t time) {
  std::deque<Step>& done = steps(Direction::kBack);
  done.push_back({std::move(before), time});
  if (done.size() > kMostSteps) done.pop_front();
  steps(Direction::kForward).clear();
}

const History::Step* History::next(Direction direction) const {
  const std::deque<Step>& own = steps_[static_cast<int>(direction)];
  return own.empty() ? nullptr : &own.back();
}

void History::advance(Direction direction, Edit present, std::int64_t time) {
  const Section restored = next(direction)->picture.sections[0];
  drop(direction);
  // The picture is as the step before left it, though at a new time.
  for (Step& step : steps(direction)) {
    if (step.expected == restored.edited_at &&
        step.picture.sections[0].source.name == restored.source.name) {
      step.expected = time;
    }
  }
  steps(direction == Direction::kBack ? Direction::kForward : Direction::kBack)
      .push_back({std::move(present), time});
}

}  // namespace jetmatch
