#include "jetmatch/editor/history.h"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <array>
#include <vector>

namespace jetmatch {
namespace {

// Two pictures, each of which is no more than a number and a time.
class Pictures {
 public:
  [[nodiscard]] std::array<int, 2> numbers() const { return {*now_[0].nr, *now_[1].nr}; }

  void change(int picture, History& history) {
    history.record({.sections = {now_[picture]}}, ++clock_);
    now_[picture].nr = clock_;
    now_[picture].edited_at = clock_;
  }

  bool step(Direction direction, History& history) {
    const History::Step* next = history.next(direction);
    if (next == nullptr) return false;
    const Section restored = next->picture.sections[0];
    Section& present = now_[restored.source.name == "a" ? 0 : 1];
    if (present.edited_at != next->expected) return false;
    history.advance(direction, {.sections = {present}}, ++clock_);
    present = restored;
    present.edited_at = clock_;
    return true;
  }

 private:
  std::array<Section, 2> now_{
      {{.source = {.name = "a"}, .nr = 0}, {.source = {.name = "b"}, .nr = 0}}};
  int clock_ = 0;
};

RC_GTEST_PROP(History, WalksAsAListOfWholeStatesWould, ()) {
  Pictures pictures;
  History history;
  std::vector states{pictures.numbers()};
  std::size_t at = 0;
  for (const int act : *rc::gen::container<std::vector<int>>(rc::gen::inRange(0, 5))) {
    if (act < 2) {
      pictures.change(act, history);
      states.resize(++at);
      states.push_back(pictures.numbers());
    } else if (act == 2) {
      RC_ASSERT(pictures.step(Direction::kForward, history) == (at + 1 < states.size()));
      at = std::min(at + 1, states.size() - 1);
    } else {
      RC_ASSERT(pictures.step(Direction::kBack, history) == (at > 0));
      at -= at > 0 ? 1 : 0;
    }
    RC_ASSERT(pictures.numbers() == states[at]);
  }
}

TEST(History, StopsAtAnotherWindowsEdit) {
  Pictures pictures;
  History mine;
  History theirs;
  pictures.change(0, mine);
  pictures.change(0, theirs);
  pictures.change(0, mine);
  EXPECT_TRUE(pictures.step(Direction::kBack, mine));
  EXPECT_FALSE(pictures.step(Direction::kBack, mine));
  EXPECT_EQ(pictures.numbers()[0], 2);
}

}  // namespace
}  // namespace jetmatch
