#include "jetmatch/exporting/export.h"

#include <fmt/format.h>

#include <algorithm>

#include "jetmatch/counting/failures.h"
#include "jetmatch/counting/image_matcher.h"
#include "jetmatch/counting/label_files.h"
#include "jetmatch/exporting/export_job.h"
#include "jetmatch/io/csv.h"
#include "jetmatch/io/file_names.h"
#include "jetmatch/io/text.h"

namespace jetmatch {
namespace {

namespace fs = std::filesystem;

void check(const ExportBrainOptions& options) {
  const auto only_for = [&](bool given, const char* flag, std::initializer_list<ExportKind> kinds) {
    if (!given || std::ranges::count(kinds, options.kind) > 0) return;
    throw std::invalid_argument(
        fmt::format("{} has no meaning for --as {}", flag, name_of(options.kind)));
  };
  using enum ExportKind;
  only_for(!options.regions.empty(), "--regions", {kFigures});
  only_for(!options.channels.empty(), "--channel", {kFigures, kAtlasSpace, kNapari});
  only_for(options.voxel_um.has_value(), "--voxel-size", {kAtlasSpace, kNapari});
  only_for(options.fill_um.has_value(), "--fill", {kAtlasSpace, kNapari});
  if (options.fill_um && !(*options.fill_um >= 0))
    throw std::invalid_argument(fmt::format("--fill is {}; give 0 µm or more", *options.fill_um));
  if (!options.counts.empty() && !fs::is_directory(options.counts))
    throw std::invalid_argument(fmt::format("--counts: {} is no folder", options.counts.string()));
}

// By section.
std::vector<bool> chosen_sections(const Survey& survey, std::span<const std::string> names) {
  const std::vector<Section>& sections = survey.placed.sections;
  std::vector<bool> chosen(sections.size(), names.empty());
  const ImageIndex index = index_of(survey);
  for (const std::string& name : names) {
    const Meaning meaning = index.find({name});
    std::vector<std::size_t> meant;
    if (meaning.images.size() == 1) {
      meant = survey.images[meaning.images[0]].sections;
    } else if (const std::optional<double> nr = parse_number(name)) {
      for (std::size_t i = 0; i < sections.size(); ++i) {
        if (sections[i].nr == nr) meant.push_back(i);
      }
    }
    std::erase_if(meant, [&](std::size_t i) { return !survey.placed.placements[i].placed(); });
    if (meant.empty()) {
      throw std::invalid_argument(
          fmt::format("--sections: \"{}\" is not the image or the number of a placed section{}",
                      name, meaning.images.size() > 1 ? "; " + meaning.doubt : ""));
    }
    for (const std::size_t i : meant) chosen[i] = true;
  }
  return chosen;
}

std::vector<std::vector<std::size_t>> sections_by_series(const ExportBrainOptions& options,
                                                         const Survey& survey,
                                                         ExportResult& result) {
  const std::vector<bool> chosen = chosen_sections(survey, options.sections);
  const bool takes_doubtful = options.doubtful || options.kind != ExportKind::kAtlasSpace;
  std::vector<std::vector<std::size_t>> series(survey.placed.series.size());
  std::size_t doubtful = 0;
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    const Placement& placement = survey.placed.placements[i];
    if (!chosen[i] || !placement.placed()) continue;
    if (placement.status == Status::kCheck) ++doubtful;
    if (placement.status == Status::kOk || takes_doubtful)
      series[survey.placed.sections[i].series].push_back(i);
  }
  if (std::ranges::all_of(series, &std::vector<std::size_t>::empty)) {
    throw std::runtime_error(
        "no section has the status ok. Accept some in jetmatch review, or give --doubtful.");
  }
  if (doubtful > 0) {
    result.notes.push_back(fmt::format(
        "{}, with the status check: {}.{}", takes_doubtful ? "Included" : "Left out",
        counted(doubtful, "section"), takes_doubtful ? "" : " --doubtful takes them in."));
  }
  return series;
}

void write_series(ExportJob& job) {
  switch (job.options.kind) {
    case ExportKind::kFigures:
      return write_section_figures(job);
    case ExportKind::kAtlasSpace:
      write_channel_volumes(job);
      write_density_volumes(job);
      write_label_volume(job);
      return job.output.write(job.new_stem("names") + ".csv",
                              to_csv(label_names(job.atlas().ontology)));
    case ExportKind::kNapari:
      write_channel_volumes(job);
      write_label_volume(job);
      return write_napari_layers(job);
    case ExportKind::kBrainrender:
      return write_brainrender_points(job);
  }
}

}  // namespace

std::string name_of(ExportKind kind) {
  constexpr std::array kNames{"figures", "atlas-space", "napari", "brainrender"};
  return kNames[static_cast<std::size_t>(kind)];
}

std::string ExportJob::new_stem(const std::string& kind, const std::string& name) {
  const std::string wanted = name.empty() || name == kind ? kind : safe_stem(kind + "_" + name);
  std::string stem = wanted;
  for (int copy = 2; !stems.insert(lower_case(stem)).second; ++copy)
    stem = fmt::format("{}-{}", wanted, copy);
  return survey.placed.series.size() > 1 ? fmt::format("series{}/{}", series + 1, stem) : stem;
}

void ExportJob::for_each_section(std::string_view stage,
                                 const std::function<void(std::size_t)>& work) {
  std::vector<std::string> failures(sections.size());
  run.for_each(stage, sections.size(),
               [&](std::size_t i) { failures[i] = failure_of([&] { work(i); }).value_or(""); });
  std::erase(failures, "");
  result.failed_inputs += report_failures(failures, failures.size() < sections.size(), run);
}

ExportResult export_brain(const ExportBrainOptions& options, const fs::path& folder, Run& run) {
  check(options);
  const Survey survey = open_survey(options.survey, run);
  ExportResult result{survey.notes, survey.failed_inputs};
  const auto by_series = sections_by_series(options, survey, result);
  const fs::path counts = options.counts.empty() && survey.ours ? survey.folder : options.counts;
  const Findings findings = counts.empty() ? Findings() : read_findings(counts, survey, run);
  const std::vector<StainedImage> images = stained_images(survey);

  std::vector<ImageSource> inputs;
  for (const SurveyedImage& image : survey.images) {
    inputs.push_back(image.source);
    for (const ChannelFile& file : image.channel_files) inputs.push_back(file.source);
  }
  const std::string command = "export " + name_of(options.kind);
  OutputSet output(folder, command, inputs);
  for (const fs::path& file : survey.damage_files) output.protect(file);
  output.retire_results_of(command);
  std::size_t exported = 0;
  for (int series = 0; series < std::ssize(by_series); ++series) {
    if (by_series[series].empty()) continue;
    ExportJob job{options,           survey, findings, images, series,
                  by_series[series], output, result,   run};
    write_series(job);
    exported += job.sections.size();
  }
  output.commit(run.warner());
  survey.warn_of_later_edits(run);

  std::vector<std::string> classes;
  for (const CountedClass& each : findings.classes) classes.push_back(each.name);
  result.notes.push_back(fmt::format(
      "Exported {}{}, with {}.", counted(exported, "section"),
      by_series.size() > 1 ? ", each series in a folder of its own" : "",
      classes.empty() ? "no cells, as none were counted" : "the cells of " + some_of(classes)));
  if (options.kind == ExportKind::kAtlasSpace || options.kind == ExportKind::kNapari) {
    const VoxelGrid grid = export_grid(survey.placed.atlas->atlas, options);
    result.notes.push_back(
        fmt::format("Volumes have {} voxels (AP, DV, ML) of {:g} µm; NaN where no section lies.",
                    fmt::join(grid.shape, " x "), grid.voxel_um.ap));
  }
  return result;
}

}  // namespace jetmatch
