#include "jetmatch/results/brain_folder.h"

#include <fmt/core.h>

#include <sstream>

#include "jetmatch/io/csv.h"
#include "jetmatch/io/damage_files.h"
#include "jetmatch/io/file_names.h"
#include "jetmatch/io/series_file.h"
#include "jetmatch/io/text.h"
#include "jetmatch/report/place/place_report.h"
#include "jetmatch/results/earlier_results.h"

#include "jetmatch/results/sections_table.h"

#include "jetmatch/results/summary.h"

#include "jetmatch/results/export_series.h"

namespace jetmatch {
namespace {

namespace fs = std::filesystem;

std::vector<ImageSource> files_of(const std::vector<Section>& sections) {
  std::vector<ImageSource> files;
  for (const Section& section : sections) {
    files.push_back(section.source);
    for (const ChannelFile& channel : section.channel_files) files.push_back(channel.source);
  }
  return files;
}

void protect_inputs(const PlaceOptions& options, std::span<const ImageSource> sections,
                    OutputSet& outputs) {
  outputs.protect(options.corrections);
  outputs.protect(options.landmarks);
  // A brain may be saved long after its damage was read.
  if (!fs::exists(options.damage)) return;
  for (const fs::path& file : list_damage_files(options.damage, sections)) outputs.protect(file);
}

std::vector<std::string> lines_of(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

}  // namespace

std::string title_of(const Brain& brain) {
  const ImageSource& first = brain.sections.at(0).source;
  if (first.path.empty()) return "sections";
  fs::path folder = fs::absolute(first.path).lexically_normal().parent_path();
  if (brain.series.size() > 1) folder = folder.parent_path();
  return valid_utf8(folder.filename().string());
}

PlacementFile file_of(const Brain& brain) {
  PlacementFile file{brain, brain.atlas->atlas.name, brain.atlas->folder, brain.atlas->hash};
  file.summary = lines_of(summary_of(brain));
  file.exports.resize(brain.sections.size());
  return file;
}

void write_report(const Brain& brain, const fs::path& path) {
  write_place_report({title_of(brain)}, file_of(brain), path);
}

void check_output_folder(const PlaceOptions& options, const fs::path& folder) {
  const bool existed = fs::exists(folder);
  {
    OutputSet outputs(folder, "place", options.inputs);
    protect_inputs(options, options.inputs, outputs);
    for (const char* name :
         {kSectionsFileName, kSeriesFileName, kPlacementFileName, kReportFileName}) {
      static_cast<void>(outputs.stage(name));
    }
  }
  std::error_code ignored;
  if (!existed) fs::remove(folder, ignored);
}

void save(const Brain& brain, const fs::path& folder, Run& run) {
  const std::vector<ImageSource> sections = files_of(brain.sections);
  OutputSet outputs(folder, "place", sections);
  protect_inputs(brain.options, sections, outputs);
  const EarlierResults earlier(folder);
  PlacementFile file = file_of(brain);
  const auto write_export = [&](const char* name, const std::string& text) {
    outputs.write(name, text);
    file.hashes[name] = hash_of_export(text);
  };
  {
    SeriesFile series = export_series(file, outputs, earlier, run);
    series.name = safe_stem(title_of(brain));
    write_export(kSeriesFileName, to_json(series));
  }
  write_export(kSectionsFileName, to_csv(sections_table(brain)));
  run.for_each("Writing", 2, [&](std::size_t job) {
    if (job == 0)
      return write_place_report({title_of(brain)}, file, outputs.stage(kReportFileName));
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
