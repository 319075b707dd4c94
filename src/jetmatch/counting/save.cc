#include <fmt/core.h>

#include <algorithm>
#include <fstream>

#include "jetmatch/counting/earlier_counts.h"
#include "jetmatch/counting/reports.h"
#include "jetmatch/counting/tables.h"
#include "jetmatch/io/atlas/tiff_stack.h"
#include "jetmatch/io/file_names.h"
#include "jetmatch/io/geojson.h"
#include "jetmatch/io/output_set.h"
#include "jetmatch/results/earlier_results.h"

namespace jetmatch {
namespace {

namespace fs = std::filesystem;

// Rows of points.csv that one thread formats at a time, and the most such chunks in memory.
constexpr std::size_t kChunkRows = 8192;
constexpr std::size_t kChunksAtOnce = 32;

std::vector<SectionMap> maps_of(const Survey& survey, const SurveyedImage& image) {
  std::vector<SectionMap> maps;
  for (const std::size_t section : image.sections) {
    if (survey.placed.placements[section].placed()) maps.push_back(survey.map(image, section));
  }
  return maps;
}

cv::Mat1i ids_in(std::span<const SectionMap> maps, const Ontology& ontology, int width,
                 cv::Range rows) {
  cv::Mat1i ids(rows.size(), width, kNoZone);
  for (const SectionMap& map : maps) map.paint(ids, Affine2::translation({0, 1.0 * rows.start}));
  for (int& id : std::span(ids[0], ids.total())) id = static_cast<int>(ontology[region_of(id)].id);
  return ids;
}

void save_images(const Survey& survey, OutputSet& output, Run& run) {
  std::vector<Section> files;
  for (const SurveyedImage& image : survey.images) files.push_back({image.source});
  const std::vector<std::string> stems = unique_stems(files);
  // Each outline is of one region's own voxels.
  Ontology ontology = survey.placed.atlas->atlas.ontology;
  const std::vector<bool> divided = divided_regions(survey.placed.atlas->atlas.labels, ontology);
  for (std::size_t i = 0; i < ontology.size(); ++i) {
    if (divided[i]) ontology[i] = remainder_of(ontology[i]);
  }
  run.for_each("Writing labels", files.size(), [&](std::size_t i) {
    const SurveyedImage& image = survey.images[i];
    const std::vector<SectionMap> maps = maps_of(survey, image);
    if (maps.empty()) return;
    write_tiff_stack(output.stage("labels/" + stems[i] + ".tif"), {image.size},
                     [&](int, cv::Range rows) {
                       run.throw_if_cancelled();
                       return ids_in(maps, ontology, image.size.width, rows);
                     });
    std::vector<Outlines> outlines;
    for (const SectionMap& map : maps) outlines.push_back(trace_outlines(map.overview()));
    output.write("outlines/" + stems[i] + ".geojson", to_geojson(outlines, ontology));
  });
}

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

cv::Mat1i label_image(const RegionsResult& result, std::size_t index, cv::Range rows) {
  const SurveyedImage& image = result.survey.images.at(index);
  rows &= cv::Range(0, image.size.height);
  if (rows.empty()) return {};
  return ids_in(maps_of(result.survey, image), result.survey.placed.atlas->atlas.ontology,
                image.size.width, rows);
}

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
  save_images(result.survey, output, run);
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
