#include <fmt/core.h>

#include <algorithm>
#include <fstream>

#include "jetmatch/counting/earlier_counts.h"
#include "jetmatch/counting/label_files.h"
#include "jetmatch/counting/reports.h"
#include "jetmatch/counting/tables.h"
#include "jetmatch/counting/total_tables.h"
#include "jetmatch/io/output_set.h"
#include "jetmatch/io/provenance.h"
#include "jetmatch/results/earlier_results.h"

namespace jetmatch {
namespace {

namespace fs = std::filesystem;

// Rows of points.csv that one thread formats at a time, and the most such chunks in memory.
constexpr std::size_t kChunkRows = 8192;
constexpr std::size_t kChunksAtOnce = 32;

// A table too long to hold. chunk(i) gives some of its lines.
void write_in_chunks(const fs::path& path, const std::vector<std::string>& columns,
                     std::size_t count, const std::function<std::string(std::size_t)>& chunk,
                     Run& run) {
  std::ofstream file(path, std::ios::binary);
  file << to_csv({columns});
  for (std::size_t first = 0; first < count; first += kChunksAtOnce) {
    std::vector<std::string> chunks(std::min(kChunksAtOnce, count - first));
    run.for_each("Writing tables", chunks.size(),
                 [&](std::size_t i) { chunks[i] = chunk(first + i); });
    for (const std::string& lines : chunks) file << lines;
  }
  file.close();
  if (!file)
    throw std::runtime_error(
        fmt::format("cannot write {}. Is the disk full?", path.filename().string()));
}

void save_points(const RegionsResult& result, const fs::path& path, Run& run) {
  const PointRows rows(result);
  std::vector<std::pair<std::size_t, std::size_t>> starts;
  for (std::size_t table = 0; table < result.tables.size(); ++table) {
    for (std::size_t row = 0; row < result.tables[table].points.size(); row += kChunkRows)
      starts.emplace_back(table, row);
  }
  const auto chunk = [&](std::size_t i) {
    const auto [table, start] = starts[i];
    const std::size_t end = std::min(result.tables[table].points.size(), start + kChunkRows);
    std::string lines;
    std::vector<Cell> cells;
    for (std::size_t row = start; row < end; ++row) {
      rows.fill(table, row, cells);
      append_csv_row(lines, cells);
    }
    return lines;
  };
  write_in_chunks(path, rows.columns(), starts.size(), chunk, run);
}

void save_totals(const RegionsResult& result, OutputSet& output, Run& run) {
  output.write(kRegionsFileName, to_csv(regions_table(result)));
  if (!result.choice.empty()) output.write(kAllRegionsFileName, to_csv(all_regions_table(result)));
  const auto chunk = [&](std::size_t section) {
    std::string lines;
    for (const std::vector<Cell>& row : section_regions_table(result, section).rows)
      append_csv_row(lines, row);
    return lines;
  };
  write_in_chunks(output.stage(kSectionRegionsFileName), section_regions_table(result, 0).columns,
                  result.tallies.size(), chunk, run);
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
  output.protect(result.options.regions);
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
    write_with_earlier_counts(result, output);
    // The report shows the points, and no intensities.
    for (const char* name : {kPointsFileName, kReportFileName}) output.spare(name);
  } else {
    save_totals(result, output, run);
    run.with_threads(
        [&] { write_report(result, output.stage(kReportFileName), earlier_tracks(output)); });
  }
  output.write(kProvenanceFileName,
               to_json(provenance_of(result.survey.placed, result.choice), folder));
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
