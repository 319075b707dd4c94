#include "jetmatch/ingest/read_brain.h"

#include <memory>
#include "jetmatch/ingest/previews.h"
#include "jetmatch/ingest/read_sections.h"

namespace jetmatch {

Brain read_brain(const PlaceOptions& options, const Judge& judge, std::span<const Edit> edits,
                 Run& run, const std::function<void(const Section&, const Image&)>& use) {
  const auto previews = std::make_shared<Previews>();
  Brain brain{.options = options, .preview = std::bind_front(&Previews::get, previews)};
  const SectionOptions reading{.channel = options.channel,
                               .number_pattern = options.number_pattern,
                               .judge = judge,
                               .split_slides = !options.partial,
                               .slide_order = options.slide_order,
                               .pixel_size_um = options.pixel_size_um,
                               .corrections = options.corrections,
                               .landmarks = options.landmarks,
                               .damage = options.damage,
                               .edits = edits};
  SectionList list = read_sections(options.inputs, reading, run,
                                   [&](const Section& section, const SectionPixels& pixels) {
                                     previews->add(section, Preview::Of::kSection, pixels.frame);
                                     if (!pixels.slide.images.empty()) {
                                       previews->add(section, Preview::Of::kSlide, pixels.slide);
                                     }
                                     if (section.correction.exclude != true)
                                       use(section, pixels.anatomy);
                                   });
  brain.sections = std::move(list.sections);
  brain.summary = std::move(list.notes);
  brain.series.resize(list.series_count);
  for (const Section& section : brain.sections) {
    if (!section.failure.empty() && section.correction.exclude != true) {
      run.warn(section.title() + ": " + section.failure);
    }
    brain.placements.push_back(section.correction.exclude == true
                                   ? exclusion_of(section)
                                   : Placement{Status::kFailed, section.failure});
  }
  return brain;
}

}  // namespace jetmatch
