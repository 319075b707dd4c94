#include "jetmatch/results/export_series.h"

#include <fmt/format.h>
#include <algorithm>
#include <map>
#include <optional>
#include <regex>
#include <set>
#include <string>
#include <vector>
#include "jetmatch/io/file_names.h"
#include "jetmatch/io/text.h"

namespace jetmatch {
namespace {

// The other tools tell slices apart by number. A section keeps its own if no earlier one has it;
// the rest follow the highest, by depth. Each further series starts at the next thousand.
std::vector<int> series_file_numbers(const Brain& brain) {
  std::vector<int> numbers(brain.sections.size());
  std::set<int> taken;
  const auto highest = [&] { return taken.empty() ? 0 : *taken.rbegin(); };
  for (std::size_t first = 0, end = 0; first < numbers.size(); first = end) {
    const int offset = first == 0 ? 0 : (highest() / 1000 + 1) * 1000;
    std::vector<std::tuple<bool, double, std::size_t>> rest;
    for (; end < numbers.size() && brain.sections[end].series == brain.sections[first].series;
         ++end) {
      const std::optional<int> nr = brain.sections[end].nr;
      if (nr && *nr < INT32_MAX / 2 - offset && taken.insert(offset + *nr).second) {
        numbers[end] = offset + *nr;
        continue;
      }
      const Placement& placement = brain.placements[end];
      const double depth =
          placement.placed()
              ? cut_of(placement.plane, brain.options.plane, brain.atlas->atlas.centre()).depth_um
              : 0;
      rest.emplace_back(!placement.placed(), depth, end);
    }
    std::ranges::sort(rest);
    for (const auto& entry : rest)
      taken.insert(numbers[std::get<2>(entry)] = std::max(highest(), offset) + 1);
  }
  return numbers;
}

// Writes pictures under names that QuickNII, DeepSlice and PyNutil all read the same number from.
class PictureWriter {
 public:
  PictureWriter(OutputSet& outputs, const EarlierResults& earlier)
      : outputs_(outputs), earlier_(earlier) {}

  std::string write(const std::string& image_name, const std::string& ending,
                    const std::string& jpeg) {
    static const std::regex kOwnNumber("_s\\d+$");
    static const std::regex kLikeANumber("_s");
    const std::string stem = std::regex_replace(
        std::regex_replace(safe_stem(image_name), kOwnNumber, ""), kLikeANumber, "-s");
    std::string name = fmt::format("{}{}.jpg", stem, ending);
    for (int copy = 2; !is_free(name, jpeg); ++copy)
      name = fmt::format("{}-v{}{}.jpg", stem, copy, ending);
    outputs_.write(name, jpeg);
    return name;
  }

 private:
  bool is_free(const std::string& name, const std::string& jpeg) {
    return !outputs_.protects(name) && earlier_.is_free(name, jpeg) &&
           taken_.insert(lower_case(name)).second;
  }

  OutputSet& outputs_;
  const EarlierResults& earlier_;
  std::set<std::string> taken_;
};

}  // namespace

void export_series(PlacementFile& file, const std::string& title, OutputSet& outputs,
                   const EarlierResults& earlier, Run& run,
                   const std::function<void(std::string_view)>& write) {
  const Brain& brain = file;
  PictureWriter writer(outputs, earlier);
  const QuickNiiSpace& space = brain.atlas->atlas.quicknii;
  SeriesFile series{.name = safe_stem(title), .target = space.target, .target_size = space.size};
  const std::vector<int> numbers = series_file_numbers(brain);
  const std::size_t digits =
      std::max<std::size_t>(3, std::to_string(std::ranges::max(numbers)).size());
  std::map<std::string, std::string> slides;
  std::map<int, std::size_t> by_number;
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    run.throw_if_cancelled();
    const Section& section = brain.sections[i];
    const std::string& name = section.source.name;
    SectionExport& exported = file.exports[i] = {.nr = numbers[i]};
    const auto slide = brain.preview(section, Preview::Of::kSlide);
    if (!slide.jpeg.empty()) slides[name] = writer.write(name, "-overview", slide.jpeg);
    const auto [jpeg, size] = brain.preview(section, Preview::Of::kSection);
    if (jpeg.empty()) continue;
    exported.picture = writer.write(name, fmt::format("_s{:0{}}", numbers[i], digits), jpeg);

    if (!brain.placements[i].placed()) continue;
    series.slices.push_back({exported.picture, numbers[i], 1.0 * size.width, 1.0 * size.height});
    by_number[numbers[i]] = i;
  }
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    file.exports[i].slide_picture = slides[brain.sections[i].source.name];
  }
  std::ranges::sort(series.slices, {}, &SeriesSlice::nr);
  write_json(series, write, [&](SeriesSlice& slice) {
    run.throw_if_cancelled();
    const std::size_t i = by_number.at(*slice.nr);
    const Section& section = brain.sections[i];
    const Placement& placement = brain.placements[i];
    anchor(slice, placement.plane, placement.mapping,
           section.picture_to_box(cv::Size2d(slice.width, slice.height)),
           {1.0 * section.box.width, 1.0 * section.box.height}, space, placement.tissue);
  });
}

}  // namespace jetmatch
