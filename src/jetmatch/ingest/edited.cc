#include "jetmatch/ingest/edited.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "jetmatch/ingest/read_damage.h"
#include "jetmatch/io/section_json.h"

namespace jetmatch {
namespace {

Affine2 from_shares(const Section& section) {
  return Affine2::scaling(section.file_size.width, section.file_size.height);
}

void overrule(const Section& given, Section& section) {
  const Correction& row = given.correction;
  const Correction& said = section.correction;
  if ((row.depth_um && row.depth_um != said.depth_um) ||
      (row.bregma_mm && row.bregma_mm != said.bregma_mm)) {
    forget_plane(section);
  }
  for_each_correctable([&](const char*, auto field) {
    if (row.*field) section.correction.*field = row.*field;
  });
  if (!given.landmarks.empty()) section.landmarks = given.landmarks;
  if (!given.damage.empty()) add_damage({&given.damage, 1}, {}, section);
}

}  // namespace

SlideOrder slide_order_of(const std::string& word) {
  if (word == "rows") return SlideOrder::kRows;
  if (word == "columns") return SlideOrder::kColumns;
  if (word == "snake") return SlideOrder::kSnake;
  throw std::invalid_argument(
      fmt::format("--slide-order is \"{}\"; it must be rows, columns or snake.", word));
}

Plot plot_of(const Section& section) {
  return {in_shares(section.box, {{}, section.file_size}),
          transformed(section.claim, from_shares(section).inverse())};
}

void settle_on(const Plot& plot, Section& section) {
  section.box = in_pixels(plot.box, section.file_size);
  section.claim = transformed(plot.claim, from_shares(section));
}

bool overrules(const Edit& edit, const Slide& found) {
  return std::ranges::any_of(edit.sections, [&](const Section& section) {
    const auto is_its_box = [&](const cv::Rect2d& box) {
      return in_pixels(box, section.file_size) == section.box;
    };
    const bool is_found = found.boxes.empty() ? section.box.size() == section.file_size
                                              : std::ranges::any_of(found.boxes, is_its_box);
    return !section.claim.empty() || (!is_found && (section.by_hand || section.correction.nr));
  });
}

void take_statements(const Edit* edit, Section& section) {
  section.given = hash_of_statements(section);
  if (edit == nullptr) return;
  section.edited_at = edit->time();
  if (section.part == 1) section.marks = marks_for(edit->sections[0], section);
  const Section* then = edit->section_with(section.box);
  if (then == nullptr) return;
  const Section given = section;
  if (then->by_hand) copy_statements(*then, section);
  if (then->correction.nr) section.correction.nr = then->correction.nr;
  if (given.given.empty() || given.given == then->given) return;
  overrule(given, section);
  if (!say_the_same(section, *then)) section.correction.accept = given.correction.accept;
}

bool say_the_same(Section a, Section b) {
  for (Section* section : {&a, &b}) {
    section->correction.nr.reset();
    section->correction.accept.reset();
  }
  return hash_of_statements(a) == hash_of_statements(b);
}

}  // namespace jetmatch
