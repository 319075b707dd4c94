#include <fmt/format.h>

#include <memory>

#include "jetmatch/commands/catalog.h"
#include "jetmatch/commands/export/export.h"

namespace jetmatch {

std::vector<Flag> flags_of(ExportBrainOptions& options, std::filesystem::path& out) {
  using enum ExportKind;
  std::vector<std::pair<std::string, ExportKind>> kinds;
  for (const ExportKind kind : {kFigures, kAtlasSpace, kNapari, kBrainrender})
    kinds.emplace_back(name_of(kind), kind);
  RegionsOptions& survey = options.survey;
  return {
      {"INPUT", "", "The folder that `place` wrote, or a QuickNII, VisuAlign or DeepSlice series",
       &survey.input, true},
      {"--as", "", "Sections as SVG, volumes to average, or files for a viewer",
       choice(&options.kind, kinds), true},
      {"--out", "DIR", "Where the files go", &out, true},
      {"--sections", "NAME|NR", "Only this image or section number; may be repeated",
       &options.sections},
      {"--channel", "N|NAME",
       "May be repeated (default: the anatomy in figures, and every channel in volumes)",
       &options.channels},
      {"--regions", "ACRONYM,...", "The regions to name in figures (default: all that have room)",
       &options.regions},
      {"--voxel-size", "UM", "Of the volumes (default: 50 for the mouse)", &options.voxel_um},
      {"--fill", "UM",
       "How far a section fills the gap to its neighbours (default: 106 for the mouse)",
       &options.fill_um},
      {"--doubtful", "", "Take sections with the status check into atlas-space too",
       &options.doubtful},
      {"--counts", "DIR", "Where `regions` and `tracks` wrote (default: INPUT)", &options.counts},
      {"--damage", "FILE|DIR", "More tissue to leave out, as `regions` was given", &survey.damage},
      {"--pixel-size", "UM", "Of the images, for scale bars", &survey.pixel_size_um},
      {"--atlas", "NAME|DIR", "Default: the one that `place` used, or allen-mouse", &survey.atlas},
      {"--images", "DIR", "The images, if they have moved or are larger than those placed",
       &survey.images}};
}

Outcome run_export(const ExportBrainOptions& options, const std::filesystem::path& out, Run& run) {
  const ExportResult result = export_brain(options, out, run);
  return {fmt::format("{}\nFiles: {}", fmt::join(result.notes, "\n"), out.string()),
          result.failed_inputs};
}

std::vector<Command> export_commands() {
  const auto options = std::make_shared<ExportBrainOptions>();
  const auto out = std::make_shared<std::filesystem::path>();
  return {{"export", "Write figures, volumes in the atlas, or files for napari and brainrender",
           flags_of(*options, *out),
           [options, out](Run& run) { return run_export(*options, *out, run); }}};
}

}  // namespace jetmatch
