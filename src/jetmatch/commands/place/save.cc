#include <fmt/core.h>

#include <algorithm>
#include <regex>
#include <set>
#include <sstream>

#include "jetmatch/commands/place/earlier_results.h"
#include "jetmatch/commands/place/picture_spool.h"
#include "jetmatch/commands/place/place.h"
#include "jetmatch/io/csv.h"
#include "jetmatch/io/file_names.h"
#include "jetmatch/io/series_file.h"
#include "jetmatch/io/text.h"
#include "jetmatch/report/place/place_report.h"

namespace jetmatch {
namespace {

namespace fs = std::filesystem;

std::map<std::string, Cell> settings_of(const PlaceOptions& options) {
  const auto flag = [](bool on) { return Cell(std::int64_t{on ? 1 : 0}); };
  const auto number = [](std::optional<double> value) { return value ? Cell(*value) : Cell(); };
  return {{"atlas", options.atlas},
          {"independent", flag(options.independent)},
          {"unordered", flag(options.unordered)},
          {"spacing", number(options.spacing_um)},
          {"depth-range", options.depth_range},
          {"number-pattern", options.number_pattern},
          {"plane", name_of(options.plane)},
          {"hemisphere", options.hemisphere ? name_of(*options.hemisphere) : ""},
          {"mirror", flag(options.mirror)},
          {"partial", flag(options.partial)},
          {"channel", options.channel},
          {"pixel-size", number(options.pixel_size_um)},
          {"slide-order", options.slide_order},
          {"corrections", options.corrections.string()}};
}

// The other tools tell slices apart by number. A section keeps its own if no earlier one has it;
// the rest follow the highest, by depth. Each further series starts at the next thousand.
std::vector<int> series_file_numbers(const PlaceResult& result) {
  std::vector<int> numbers(result.sections.size());
  std::set<int> taken;
  const auto highest = [&] { return taken.empty() ? 0 : *taken.rbegin(); };
  for (std::size_t first = 0, end = 0; first < numbers.size(); first = end) {
    const int offset = first == 0 ? 0 : (highest() / 1000 + 1) * 1000;
    std::vector<std::tuple<bool, double, std::size_t>> rest;
    for (; end < numbers.size() && result.sections[end].series == result.sections[first].series;
         ++end) {
      const std::optional<int> nr = result.sections[end].nr;
      if (nr && *nr < INT32_MAX / 2 - offset && taken.insert(offset + *nr).second) {
        numbers[end] = offset + *nr;
        continue;
      }
      const Placement& placement = result.placements[end];
      const double depth =
          placement.placed()
              ? cut_of(placement.plane, result.options.plane, result.atlas->atlas.centre()).depth_um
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

// Writes each section's picture, fills in `file.exports` and returns the series that shows them.
SeriesFile export_series(const PlaceResult& result, PictureWriter writer, PlacementFile& file,
                         Run& run) {
  const QuickNiiSpace& space = result.atlas->atlas.quicknii;
  SeriesFile series{.target = space.target, .target_size = space.size};
  const std::vector<int> numbers = series_file_numbers(result);
  const std::size_t digits =
      std::max<std::size_t>(3, std::to_string(std::ranges::max(numbers)).size());
  std::map<std::string, std::string> slides;
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    run.throw_if_cancelled();
    const Section& section = result.sections[i];
    const std::string& name = section.source.name;
    SectionExport& exported = file.exports.emplace_back(SectionExport{.nr = numbers[i]});
    const auto slide = result.pictures->get(section.key, PictureSpool::Kind::kSlide);
    if (!slide.jpeg.empty()) slides[name] = writer.write(name, "-overview", slide.jpeg);
    const auto [jpeg, size] = result.pictures->get(section.key, PictureSpool::Kind::kSection);
    if (jpeg.empty()) continue;
    exported.picture = writer.write(name, fmt::format("_s{:0{}}", numbers[i], digits), jpeg);

    const Placement& placement = result.placements[i];
    if (!placement.placed()) continue;
    SeriesSlice slice{exported.picture, numbers[i], 1.0 * size.width, 1.0 * size.height};
    anchor(slice, placement.plane, Warp(placement.warp), section.picture_to_box(size),
           {1.0 * section.box.width, 1.0 * section.box.height}, space);
    series.slices.push_back(std::move(slice));
  }
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    file.exports[i].slide_picture = slides[result.sections[i].source.name];
  }
  std::ranges::sort(series.slices, {}, &SeriesSlice::nr);
  return series;
}

std::vector<ImageSource> files_of(const std::vector<Section>& sections) {
  std::vector<ImageSource> files;
  for (const Section& section : sections) {
    files.push_back(section.source);
    for (const ChannelFile& channel : section.channel_files) files.push_back(channel.source);
  }
  return files;
}

std::vector<std::string> lines_of(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

// The folder that the first image lies in, which is what people call a brain by.
std::string title_of(const PlaceResult& result) {
  const ImageSource& first = result.sections.at(0).source;
  if (first.path.empty()) return "sections";
  fs::path folder = fs::absolute(first.path).lexically_normal().parent_path();
  if (result.series.size() > 1) folder = folder.parent_path();
  return valid_utf8(folder.filename().string());
}

}  // namespace

void check_output_folder(const PlaceOptions& options, const fs::path& folder) {
  const bool existed = fs::exists(folder);
  {
    OutputSet outputs(folder, "place", options.inputs);
    outputs.protect(options.corrections);
    for (const char* name :
         {kSectionsFileName, kSeriesFileName, kPlacementFileName, kReportFileName}) {
      static_cast<void>(outputs.stage(name));
    }
  }
  std::error_code ignored;
  if (!existed) fs::remove(folder, ignored);
}

void save(const PlaceResult& result, const fs::path& folder, Run& run) {
  OutputSet outputs(folder, "place", files_of(result.sections));
  outputs.protect(result.options.corrections);
  const EarlierResults earlier(folder);
  const OpenedAtlas& atlas = *result.atlas;
  PlacementFile file{.settings = settings_of(result.options),
                     .atlas_name = atlas.atlas.name,
                     .atlas_folder = atlas.folder,
                     .atlas_hash = atlas.hash,
                     .plane = result.options.plane,
                     .sections = result.sections,
                     .placements = result.placements,
                     .series = result.series,
                     .summary = lines_of(summary_of(result))};
  SeriesFile series = export_series(result, {outputs, earlier}, file, run);
  series.name = safe_stem(title_of(result));
  for (const auto& [name, text] : {std::pair{kSeriesFileName, to_json(series)},
                                   std::pair{kSectionsFileName, to_csv(sections_table(result))}}) {
    outputs.write(name, text);
    file.hashes[name] = hash_of_export(text);
  }
  const fs::path report = outputs.stage(kReportFileName);
  run.for_each("Writing", 2, [&](std::size_t job) {
    if (job == 0)
      return write_place_report({.title = title_of(result), .pictures = report.parent_path()}, file,
                                atlas.atlas, report);
    outputs.write(kPlacementFileName, to_json(file, folder));
  });
  const bool retires_counts = earlier.make_way(outputs);
  outputs.commit(run.warner());
  if (retires_counts) {
    run.warn(fmt::format(
        "the counts in {} were of an earlier placement, and are removed until regions runs again.",
        folder.string()));
  }
}

}  // namespace jetmatch
