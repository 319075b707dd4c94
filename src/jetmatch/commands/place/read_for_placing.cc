#include "jetmatch/commands/place/picture_spool.h"
#include "jetmatch/commands/place/result.h"
#include "jetmatch/ingest/read_sections.h"

namespace jetmatch {

PlaceResult read_for_placing(const PlaceOptions& options, Run& run,
                             const std::function<void(const Section&, const Image&)>& use) {
  PlaceResult result{.options = options, .pictures = std::make_shared<PictureSpool>()};
  const SectionOptions reading{.channel = options.channel,
                               .number_pattern = options.number_pattern,
                               .split_slides = !options.partial,
                               .slide_order = options.slide_order,
                               .pixel_size_um = options.pixel_size_um,
                               .corrections = options.corrections};
  SectionList list = read_sections(
      options.inputs, reading, run, [&](const Section& section, const SectionPixels& pixels) {
        result.pictures->add(section.key, PictureSpool::Kind::kSection, pixels.frame);
        if (!pixels.slide.images.empty()) {
          result.pictures->add(section.key, PictureSpool::Kind::kSlide, pixels.slide);
        }
        if (section.correction.exclude != true)
          use(section, shrunk_to(pixels.anatomy, kAnatomySide));
      });
  result.sections = std::move(list.sections);
  result.summary = std::move(list.notes);
  result.series.resize(list.series_count);
  for (const Section& section : result.sections) {
    if (!section.failure.empty() && section.correction.exclude != true) {
      run.warn(section.title() + ": " + section.failure);
    }
    result.placements.push_back(section.correction.exclude == true
                                    ? Placement{Status::kExcluded, "excluded by the corrections"}
                                    : Placement{Status::kFailed, section.failure});
  }
  return result;
}

}  // namespace jetmatch
