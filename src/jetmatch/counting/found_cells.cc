#include "jetmatch/counting/found_cells.h"

#include "jetmatch/counting/detect.h"
#include "jetmatch/counting/marked.h"
#include "jetmatch/counting/masks.h"

namespace jetmatch {
namespace {

CellOptions as_tuned(RegionsResult& result, std::span<const StainedImage> images) {
  CellOptions options = result.options.detect;
  for (const std::string& channel : options.channels) {
    std::string name;
    for (std::size_t i = 0; i < images.size() && name.empty(); ++i) {
      std::ignore = failure_of([&] { name = marked_name(images[i], channel); });
      images[i].close();
    }
    const CellTuning& tuning = options.tunings.emplace_back(tuning_of(result.survey.placed, name));
    if (tuning.diameter_um && options.thresholds.empty())
      result.survey.notes.push_back("Took the settings for " + name +
                                    " that were tuned in review.");
  }
  return options;
}

void add_detected(RegionsResult& result, Run& run) {
  const Survey& survey = result.survey;
  const std::vector<StainedImage> all = stained_images(survey);
  std::vector<StainedImage> images;
  // The index of each among the survey's.
  std::vector<std::size_t> surveyed;
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (!survey.is_placed(survey.images[i])) continue;
    images.push_back(all[i]);
    surveyed.push_back(i);
  }
  result.settings.detected = settle_channels(images, as_tuned(result, images), run);
  const Detection detection =
      detect_cells(images, result.settings.detected, run,
                   [&](std::size_t i, const CellChannel& channel, std::vector<FoundCell>& cells) {
                     amend_cells(survey, images[i], channel, {{}, images[i].image().size}, cells);
                   });
  result.failed_inputs += detection.failed_inputs;

  FoundPoints points{"detected", cells_csv(detection, false, run)};
  for (std::size_t i = 0; i < images.size(); ++i) {
    if (detection.images[i].examined) points.examined.push_back(surveyed[i]);
    points.images.insert(points.images.end(), detection.images[i].cells.size(),
                         static_cast<std::uint32_t>(surveyed[i]));
  }
  for (std::uint32_t found_in = 1; found_in < 1U << detection.channels.size(); ++found_in)
    points.classes.push_back(detection.class_of(found_in));
  result.tables.push_back(locate(points, survey, run));
}

}  // namespace

void add_found_cells(RegionsResult& result, const ImageIndex& index, Run& run) {
  if (!result.options.detect.channels.empty()) add_detected(result, run);
  if (result.options.masks.empty()) return;
  MaskObjects masks = read_masks(result.options.masks, result.survey, index, run);
  for (const FoundPoints& points : masks.counts)
    result.tables.push_back(locate(points, result.survey, run));
  result.mask_files = std::move(masks.files);
  result.failed_inputs += masks.failed_inputs;
}

}  // namespace jetmatch
