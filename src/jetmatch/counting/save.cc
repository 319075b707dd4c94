#include <fmt/core.h>

#include <algorithm>
#include <fstream>

#include "jetmatch/counting/earlier_counts.h"
#include "jetmatch/counting/label_files.h"
#include "jetmatch/counting/reports.h"
#include "jetmatch/counting/tables.h"
#include "jetmatch/io/output_set.h"
#include "jetmatch/results/earlier_results.h"

namespace jetmatch {
namespace {

namespace fs = std::filesystem;

// Rows of points.csv that one thread formats at a time, and the most such chunks in memory.
constexpr std::size_t kChunkRows = 8192;
constexpr std::size_t kChunksAtOnce = 32;

void save_points(const RegionsResult& result, const fs::path& path, Run& run) {
  const PointRows rows(result);
  std::ofstream file(path, std::ios::binary);
  file << to_csv({rows.columns()});
  for (std::size_t table = 0; table < result.tables.size(); ++table) {
    const std::size_t count = result.tables[table].points.size();
    for (std::size_t first = 0; first < count; first += kChunksAtOnce * kChunkRows) {
      std::vector<std::string> chunks(
          std::min(kChunksAtOnce, (count - first + kChunkRows - 1) / kChunkRows));
      run.for_each("Writing points", chunks.size(), [&](std::size_t chunk) {
        const std::size_t start = first + chunk * kChunkRows;
        std::vector<Cell> cells;
        for (std::size_t row = start; row < std::min(count, start + kChunkRows); ++row) {
          rows.fill(table, row, cells);
          append_csv_row(chunks[chunk], cells);
        }
      });
      for (const std::string& chunk : chunks) file << chunk;
    }
  }
  file.close();
  if (!file)
    throw std::runtime_error(fmt::format("cannot write {}. Is the disk full?", kPointsFileName));
}

bool header_has(const fs::path& table, std::string_view column) {
  std::string header;
  std::getline(std::ifstream(table), header);
  return header.find(column) != std::string::npos;
}

// These are names that people give their own tables.
void refuse_to_replace_table(const fs::path& path, std::string_view our_column) {
  if (!fs::exists(path) || header_has(path, our_column)) return;
  throw std::runtime_error(fmt::format(
      "{} is not a result of ours, and would be replaced by one. Rename it, or give another --out.",
      path.string()));
}

}  // namespace

void save(const RegionsResult& result, const fs::path& folder, Run& run) {
  std::vector<ImageSource> inputs;
  for (const SurveyedImage& image : result.survey.images) {
    inputs.push_back(image.source);
    for (const ChannelFile& file : image.channel_files) inputs.push_back(file.source);
  }
  refuse_to_replace_table(folder / kRegionsFileName, "area_kind");
  if (!result.tables.empty()) refuse_to_replace_table(folder / kPointsFileName, kBrainGlobeColumn);
  OutputSet output(folder, "regions", inputs);
  for (const fs::path& table : result.options.points) output.protect(table);
  for (const fs::path& file : result.survey.damage_files) output.protect(file);
  for (const fs::path& file : result.mask_files) output.protect(file);
  output.retire_results_of("regions");

  if (!result.tables.empty()) save_points(result, output.stage(kPointsFileName), run);
  write_label_files(result.survey, output, run);
  const bool adds_measure = result.tables.empty() && !result.options.measure.empty() &&
                            output.earlier().contains(kPointsFileName) &&
                            fs::exists(folder / kRegionsFileName);
  CountSettings settings = result.settings;
  if (adds_measure) {
    if (output.earlier().contains(kCountSettingsFileName))
      settings.detected = read_count_settings(folder / kCountSettingsFileName).detected;
    output.write(kRegionsFileName, to_csv(with_earlier_counts(regions_table(result), output)));
    // The report shows the points, and no intensities.
    for (const char* name : {kPointsFileName, kReportFileName}) output.spare(name);
  } else {
    output.write(kRegionsFileName, to_csv(regions_table(result)));
    run.with_threads(
        [&] { write_report(result, output.stage(kReportFileName), earlier_tracks(output)); });
  }
  if (!settings.detected.empty() || !settings.measured.empty())
    output.write(kCountSettingsFileName, to_json(settings));
  if (const Table sites = injections_table(result); !sites.rows.empty()) {
    output.write("injections.csv", to_csv(sites));
    output.write("injection_regions.csv", to_csv(injection_regions_table(result)));
  }
  output.commit(run.warner());
  result.survey.warn_of_later_edits(run);
}

}  // namespace jetmatch
