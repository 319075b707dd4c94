#include "jetmatch/commands/stack/stack.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "jetmatch/image/slide/grouping.h"
#include "jetmatch/ingest/read_sections.h"

#include "jetmatch/io/spool.h"

namespace jetmatch {
namespace {

using serial::Slice;

// Enough for the finest match of a section that nearly fills its picture.
constexpr int kPictureSide = 1024;
struct Described {
  Slice slice;
  Spool::Entry shade;
};

// By Section::key.
using Descriptions = std::map<std::size_t, Described>;

// In a series of fields of view, whatever was taken for a section on a slide is a spot of texture.
bool outlined_by_mistake(const SectionList& list, const Descriptions& described) {
  int fields = 0;
  int others = 0;
  bool split = false;
  for (const Section& section : list.sections) {
    const auto found = described.find(section.key);
    if (section.part > 1 || found == described.end() || found->second.slice.blank()) continue;
    const bool whole = section.box.size() == section.file_size;
    split |= !whole;
    ++(whole && found->second.slice.kind != Slice::Kind::kOutlined ? fields : others);
  }
  return others > 0 && (fields > others || (fields == others && !split));
}

// With no atlas, two bulbs pass for two sections. Among pictures of one section each they are one.
bool split_by_mistake(const SectionList& list) {
  int singles = 0;
  int slides = 0;
  for (const Section& section : list.sections) {
    if (section.parts > slide::kMostBrokenPieces) return false;
    if (section.part == 1) ++(section.parts == 1 ? singles : slides);
  }
  return slides > 0 && singles > 2 * slides;
}

Descriptions read(StackResult& result, Spool& shades, Run& run) {
  const StackOptions& options = result.options;
  Descriptions described;
  std::mutex mutex;
  std::exception_ptr spool_failure;
  bool on_slides = true;
  const auto describe = [&](const Section& section, const SectionPixels& pixels) {
    if (section.correction.exclude.value_or(false)) return;
    const auto [slice, shade] =
        serial::describe_slice(pixels.anatomy, section.square_size(), on_slides);
    const std::scoped_lock lock(mutex);
    try {
      described[section.key] = {slice, shades.add(shade)};
    } catch (const std::system_error&) {
      spool_failure = std::current_exception();  // No fault of this section's.
    }
  };
  SectionOptions how{.channel = options.channel,
                     .number_pattern = options.number_pattern,
                     .slide_order = options.slide_order,
                     .one_series = true,
                     .pixel_size_um = options.pixel_size_um,
                     .corrections = options.corrections,
                     .longest_side = kPictureSide};
  SectionList list = read_sections(options.inputs, how, run, describe);
  on_slides = !outlined_by_mistake(list, described);
  if (!on_slides || split_by_mistake(list)) {
    how.split_slides = false;
    described.clear();
    list = read_sections(options.inputs, how, run, describe);
  }
  if (spool_failure) std::rethrow_exception(spool_failure);
  result.notes = std::move(list.notes);

  on_slides = std::ranges::any_of(described, [](const auto& entry) {
    return entry.second.slice.kind == Slice::Kind::kOutlined;
  });
  for (Section& input : list.sections) {
    StackedSection& section = result.sections.emplace_back(StackedSection{std::move(input)});
    if (section.input.correction.exclude.value_or(false)) {
      section.status = Status::kExcluded;
    } else if (!section.input.failure.empty()) {
      section.note = section.input.failure;
    } else if (const Slice& slice = described.at(section.input.key).slice;
               slice.blank() || (on_slides && slice.kind == Slice::Kind::kFaint)) {
      section.note = "no tissue was found in it";
    } else {
      section.status = Status::kOk;
    }
  }
  return described;
}

}  // namespace

StackResult stack(const StackOptions& options, Run& run) {
  if (options.spacing_um && !(*options.spacing_um > 0 && std::isfinite(*options.spacing_um))) {
    throw std::invalid_argument(
        fmt::format("--spacing is {}; it must be above 0.", *options.spacing_um));
  }
  StackResult result{.options = options};
  const auto shades = std::make_shared<Spool>();
  const auto described = std::make_shared<const Descriptions>(read(result, *shades, run));
  stack_sections(
      result, [&](const Section& section) { return described->at(section.key).slice; },
      [shades, described](std::size_t key) { return shades->read(described->at(key).shade); }, run);
  return result;
}

}  // namespace jetmatch
