#include "jetmatch/counting/measure.h"

namespace jetmatch {

Measurement measure(const Survey& survey, const SurveyedImage& image, std::size_t section,
                    const std::string& channel, std::span<const std::string> labels, Run& run) {
  const auto [pixels, full_scale, name] = signal_of(image, channel, labels);
  const SectionMap map = survey.map(image, section);
  IntensityMeter meter(2 * survey.placed.atlas->atlas.ontology.size());
  for (const cv::Rect& tile : pixels.tiles(map.extent())) {
    run.throw_if_cancelled();
    meter.add(map, pixels.read(tile), Affine2::translation({1.0 * tile.x, 1.0 * tile.y}));
  }
  return {meter.finish(full_scale), full_scale, name};
}

}  // namespace jetmatch
