#include "jetmatch/ingest/slide_numbers.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "jetmatch/ingest/inputs.h"
#include "jetmatch/ingest/name_fields.h"
#include "jetmatch/ingest/numbering.h"
#include "jetmatch/io/text.h"

namespace jetmatch {
namespace {

using Scans = std::span<std::vector<Section>>;

// The sections of each file, from all its scenes.
struct Slides {
  std::vector<std::string> names;
  std::vector<std::vector<Section*>> sections;
};

// Scenes may have been given their sections' numbers as names.
bool scenes_are_numbered(std::span<const std::string> names, const std::string& pattern) {
  const FieldColumn column = likeliest_column(names);
  const bool marked =
      std::ranges::all_of(column.fields, [](const auto& f) { return f && f->is_marked(); });
  return (marked || !pattern.empty()) &&
         distinct(pattern.empty() ? column.numbers() : number_sections(names, pattern).numbers) ==
             names.size();
}

Slides slides_of(Scans scans, std::span<const std::string> names, bool by_file) {
  Slides slides;
  for (std::size_t i = 0; i < scans.size(); ++i) {
    const Section& first = scans[i][0];
    const bool is_scene = by_file && first.source.name != first.scan.file;
    const std::string name =
        is_scene ? names[i].substr(0, names[i].find(" - ", names[i].find('.'))) : names[i];
    if (!is_scene || slides.names.empty() ||
        slides.sections.back()[0]->scan.file != first.scan.file) {
      slides.names.push_back(name);
      slides.sections.emplace_back();
    }
    for (Section& section : scans[i]) slides.sections.back().push_back(&section);
  }
  return slides;
}

}  // namespace

std::string number_series(Scans scans, std::span<const std::string> names,
                          const std::string& pattern, Run& run) {
  const Slides slides = slides_of(scans, names, !scenes_are_numbered(names, pattern));
  const Numbering numbering = number_sections(slides.names, pattern);
  std::vector<int> counts;
  for (const auto& sections : slides.sections) {
    counts.push_back(
        sections.size() == 1 && sections[0]->box.empty() ? 0 : static_cast<int>(sections.size()));
  }
  if (usual_count(counts) > 1) {
    const std::vector<int> firsts = first_numbers(slides.names, numbering, counts);
    for (std::size_t i = 0; i < firsts.size(); ++i) {
      for (int k = 0; k < counts[i]; ++k) slides.sections[i][k]->nr = firsts[i] + k;
    }
    const auto last = std::ranges::max_element(firsts) - firsts.begin();
    return fmt::format(
        "Sections are numbered through each file's scenes and across each slide (--slide-order), "
        "and "
        "from file to file: {} starts at {}.",
        slides.names[last], firsts[last]);
  }
  for (const std::string& warning : numbering.warnings) run.warn(warning);
  for (std::size_t i = 0; i < counts.size() && numbering.usable; ++i) {
    if (counts[i] <= 1) {
      slides.sections[i][0]->nr = numbering.numbers[i];
      continue;
    }
    run.warn(fmt::format(
        "{} holds {} where the other files hold one, so they have no numbers. Set nr with "
        "--corrections.",
        slides.names[i], counted(counts[i], "section")));
  }
  return numbering.explanation;
}

void renumber(std::span<Section> sections, const std::string& pattern) {
  std::map<int, std::vector<Section*>> series;
  for (Section& section : sections) series[section.series].push_back(&section);
  for (auto& entry : series) {
    std::vector<Section*>& own = entry.second;
    std::ranges::sort(own, [](const Section* a, const Section* b) {
      if (a->scan.file != b->scan.file) return natural_less(a->scan.file, b->scan.file);
      return std::tie(a->scan.scene_number, a->source.name, a->part) <
             std::tie(b->scan.scene_number, b->source.name, b->part);
    });
    std::vector<std::vector<Section>> scans;
    std::vector<std::string> names;
    for (const Section* section : own) {
      if (names.empty() || names.back() != section->source.name) {
        scans.emplace_back();
        names.push_back(section->source.name);
      }
      scans.back().push_back(
          {.source = section->source, .scan = section->scan, .box = section->box});
    }
    Run quiet;
    static_cast<void>(number_series(scans, names, pattern, quiet));
    auto next = own.begin();
    for (const std::vector<Section>& parts : scans) {
      for (const Section& part : parts) {
        Section& section = **next++;
        section.nr = section.correction.nr ? section.correction.nr : part.nr;
      }
    }
  }
}

bool is_listed_before(const Section& a, const Section& b) {
  const auto rank = [](const Section& s) { return std::tuple(s.series, !s.nr, s.nr); };
  if (rank(a) != rank(b)) return rank(a) < rank(b);
  return a.source.name == b.source.name ? a.part < b.part
                                        : natural_less(a.source.name, b.source.name);
}

}  // namespace jetmatch
