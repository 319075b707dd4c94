#include "jetmatch/editor/marking.h"

#include <stdexcept>

#include "jetmatch/counting/marked.h"
#include "jetmatch/io/probe_files.h"
#include "jetmatch/results/hand_edits.h"

namespace jetmatch {
namespace {

constexpr std::size_t kMostMarks = 20'000;

}  // namespace

Marking::Marking(Brain& brain, std::size_t section)
    : brain_(brain), first_(brain.sections[parts_beside(brain, brain.sections[section]).front()]) {}

void Marking::check(PixelPoint pixel, std::size_t count) const {
  if (!cv::Rect2d({}, first_.file_size).contains({pixel.x, pixel.y}))
    throw std::invalid_argument("that point is outside the picture");
  if (count >= kMostMarks) throw std::invalid_argument("it has as many marks as a picture may");
}

void Marking::cell(const std::string& channel, PixelPoint pixel, std::optional<bool> is_cell) {
  std::vector<CellMark>& cells = first_.marks.cells;
  std::erase_if(
      cells, [&](const CellMark& mark) { return mark.channel == channel && mark.pixel == pixel; });
  check(pixel, cells.size());
  if (is_cell) cells.push_back({channel, pixel, *is_cell});
}

void Marking::tune(CellTuning tuning) {
  tuning.time = time_after(tuning_of(brain_, tuning.channel).time);
  std::vector<CellTuning>& tunings = first_.marks.tunings;
  std::erase_if(tunings, [&](const CellTuning& old) { return old.channel == tuning.channel; });
  tunings.push_back(std::move(tuning));
}

void Marking::click(const std::string& track, PixelPoint pixel, bool on) {
  std::vector<TrackMark>& clicks = first_.marks.tracks;
  std::erase_if(clicks, [&](const TrackMark& mark) { return mark.pixel == pixel; });
  check(pixel, clicks.size());
  if (on) clicks.push_back({track_name(track), pixel});
}

}  // namespace jetmatch
