#include "jetmatch/counting/marked.h"

#include <algorithm>

#include "jetmatch/io/text.h"

namespace jetmatch {
namespace {

// A mark stands for whatever is detected within this many diameters. Touching cells lie farther.
constexpr double kMarkReach = 0.5;

// The one with tissue there, or else the one whose middle is nearest.
std::size_t section_at(const Survey& survey, const SurveyedImage& image, PixelPoint pixel) {
  const auto remoteness = [&](std::size_t i) {
    const cv::Size2d box = survey.placed.sections[i].box.size();
    const bool on_tissue =
        survey.placed.placements[i].placed() && survey.map(image, i).on_tissue(pixel);
    return std::pair(!on_tissue, length(survey.to_box(image, i)(pixel) -
                                        PixelPoint{box.width / 2, box.height / 2}));
  };
  return std::ranges::min(image.sections, {}, remoteness);
}

}  // namespace

std::string marked_name(const StainedImage& image, const std::string& channel) {
  const std::string own = image.stain(channel, false).channel;
  return own.empty() ? std::string(trimmed(channel)) : own;
}

CellTuning tuning_of(const Brain& brain, const std::string& name) {
  CellTuning latest{name};
  for (const Section& section : brain.sections) {
    for (const CellTuning& tuning : section.marks.tunings) {
      if (tuning.time > latest.time && folded(tuning.channel) == folded(name)) latest = tuning;
    }
  }
  return latest;
}

void amend_cells(const Survey& survey, const StainedImage& stained, const CellChannel& channel,
                 const cv::Rect& area, std::vector<FoundCell>& cells) {
  const SurveyedImage& image = stained.image();
  std::vector<CellMark> marks;
  for (const std::size_t i : image.sections)
    std::ranges::copy(survey.placed.sections[i].marks.cells, std::back_inserter(marks));
  if (marks.empty()) return;
  const std::string name = folded(marked_name(stained, channel.channel));
  std::erase_if(marks, [&](const CellMark& mark) { return folded(mark.channel) != name; });
  for (CellMark& mark : marks) mark.pixel = image.to_placed.inverse()(mark.pixel);
  const double diameter_px =
      channel.settings.diameter / (channel.in_microns ? image.pixel_size_um.value() : 1);
  const double reach = kMarkReach * diameter_px;
  const auto row_of = [](const CellMark& mark) { return mark.pixel.y; };
  std::ranges::stable_sort(marks, {}, row_of);
  std::erase_if(cells, [&](const FoundCell& cell) {
    return std::any_of(
        std::ranges::lower_bound(marks, cell.centre.y - reach, {}, row_of),
        std::ranges::upper_bound(marks, cell.centre.y + reach, {}, row_of),
        [&](const CellMark& mark) { return length(mark.pixel - cell.centre) < reach; });
  });
  for (const CellMark& mark : marks) {
    if (mark.is_cell && cv::Rect2d(area).contains({mark.pixel.x, mark.pixel.y}))
      cells.push_back({mark.pixel, static_cast<float>(diameter_px)});
  }
}

std::vector<TrackClick> marked_clicks(const Survey& survey) {
  std::vector<TrackClick> clicks;
  for (const SurveyedImage& image : survey.images) {
    for (const std::size_t i : image.sections) {
      for (const TrackMark& mark : survey.placed.sections[i].marks.tracks) {
        const PixelPoint pixel = image.to_placed.inverse()(mark.pixel);
        clicks.push_back(
            {mark.track, image.sections.size() > 1 ? section_at(survey, image, pixel) : i, pixel});
      }
    }
  }
  return clicks;
}

}  // namespace jetmatch
