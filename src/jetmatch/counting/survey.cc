#include "jetmatch/counting/survey.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "jetmatch/counting/image_matcher.h"
#include "jetmatch/counting/scans.h"
#include "jetmatch/image/enclosure.h"
#include "jetmatch/image/mask.h"
#include "jetmatch/image/tissue.h"
#include "jetmatch/ingest/inputs.h"
#include "jetmatch/ingest/pyramids.h"
#include "jetmatch/ingest/read_damage.h"
#include "jetmatch/io/folder_walk.h"
#include "jetmatch/io/hasher.h"
#include "jetmatch/io/image_file.h"
#include "jetmatch/io/text.h"
#include "jetmatch/results/brain_folder.h"
#include "jetmatch/results/earlier_results.h"
#include "jetmatch/results/hand_edits.h"
#include "jetmatch/results/series_import.h"

namespace jetmatch {
namespace {

namespace fs = std::filesystem;

// Tissue shrinks or swells by much less than this factor.
constexpr double kLargestScaleGap = 2;
constexpr int kTissuePictureSide = 384;

std::vector<SurveyedImage> images_of(const PlacementFile& placed) {
  std::vector<SurveyedImage> images;
  std::map<std::string, std::size_t> by_name;
  for (std::size_t i = 0; i < placed.sections.size(); ++i) {
    const Section& section = placed.sections[i];
    const auto [entry, added] = by_name.try_emplace(section.source.name, images.size());
    if (added) {
      images.push_back({section.source, section.scan, section.channel_files, section.file_size,
                        section.pixel_size_um});
    }
    images[entry->second].sections.push_back(i);
  }
  return images;
}

// Another program's series does not say where there is tissue, so the pictures have to.
void find_missing_tissue(Survey& survey, Run& run) {
  std::atomic<std::size_t> unseen = 0;
  run.for_each("Finding tissue", survey.images.size(), [&](std::size_t i) {
    const SurveyedImage& image = survey.images[i];
    Placement& placement = survey.placed.placements[image.sections[0]];
    if (!placement.placed() || !placement.tissue.empty()) return;
    Tissue tissue;
    const auto failure = failure_of([&] {
      tissue = find_tissue(read_image(image.source, {.longest_side = kTissuePictureSide}));
    });
    if (failure && fs::exists(image.source.path)) run.warn(*failure);
    if (!tissue.found()) return void(++unseen);
    const cv::Rect box = survey.placed.sections[image.sections[0]].box;
    const Affine2 to_box =
        Affine2::scaling(1.0 * box.width / tissue.mask.cols, 1.0 * box.height / tissue.mask.rows);
    placement.tissue = transformed(outlines_of(tissue.mask), to_box);
  });
  if (unseen == 0) return;
  run.warn(fmt::format(
      "no tissue could be seen for {}, so areas include any that is torn off. Give the folder of "
      "images with --images.",
      counted(unseen, "section")));
}

// A thumbnail often keeps the pixel size of its scan, which would misplace points given in µm.
void settle_pixel_sizes(Survey& survey, std::optional<double> given, Run& run) {
  bool warned = false;
  for (SurveyedImage& image : survey.images) {
    if (given) image.pixel_size_um = given;
    for (const std::size_t section : image.sections) {
      if (!image.pixel_size_um || !survey.placed.placements[section].placed()) continue;
      const double fitted = survey.pixel_um(image, section) / std::sqrt(image.scan.pixel_aspect);
      if (std::abs(std::log(*image.pixel_size_um / fitted)) < std::log(kLargestScaleGap)) break;
      if (!std::exchange(warned, true)) {
        run.warn(
            fmt::format("{} is said to have {:.3g} µm pixels, but fits the atlas at {:.3g}. {}",
                        image.source.name, *image.pixel_size_um, fitted,
                        given ? "Check --pixel-size."
                              : "Such sizes are ignored; give the true one with --pixel-size."));
      }
      if (!given) image.pixel_size_um.reset();
    }
  }
}

void take_damage(const fs::path& damage, Survey& survey, Run& run) {
  if (damage.empty()) return;
  std::vector<ImageSource> scans;
  std::vector<cv::Size> sizes;
  for (const SurveyedImage& image : survey.images) {
    scans.insert(scans.end(), {image.source, survey.placed.sections[image.sections[0]].source});
    sizes.push_back(survey.is_placed(image) ? image.size : cv::Size());
  }
  survey.damage_files = find_damage_files(damage, scans, run);
  // A scan may have "mask" in its own name.
  std::set<fs::path> own;
  for (const ImageSource& scan : scans) own.insert(real_path(scan.path));
  std::erase_if(survey.damage_files,
                [&](const fs::path& file) { return own.contains(real_path(file)); });
  const auto shapes = read_damage(survey.damage_files, index_of(survey), sizes, run);
  run.for_each(shapes.size(), [&](std::size_t i) {
    const SurveyedImage& image = survey.images[i];
    for (const std::size_t section : image.sections)
      add_damage(shapes[i], survey.to_box(image, section), survey.placed.sections[section]);
  });
}

// From the folder that `place` wrote, with what people have edited there, or from a series file.
Survey read_survey(const RegionsOptions& options, Run& run) {
  const fs::path& input = options.input;
  const bool is_series = !fs::is_directory(input) && input.filename() != kPlacementFileName;
  Survey survey{.folder = fs::is_directory(input) ? input : fs::absolute(input).parent_path()};
  settled_results(survey.folder, run.warner());
  // An editor may replace the files, and one run's exports must not pass for edits of another's.
  const FolderLock lock(survey.folder);
  survey.edits_stamp = stamp_of(survey.folder / kEditsFileName);
  const fs::path own = survey.folder / kPlacementFileName;
  if (!is_series && !fs::exists(own)) {
    throw std::runtime_error(fmt::format(
        "{} has no {}. Give the folder that `jetmatch place` wrote, or a series file of QuickNII, "
        "VisuAlign or DeepSlice.",
        survey.folder.string(), kPlacementFileName));
  }
  if (fs::exists(own)) survey.placed = read_placement_file(own);

  fs::path series_path = is_series ? input : "";
  if (!is_series && was_edited(survey.placed, survey.folder, kSeriesFileName)) {
    series_path = survey.folder / kSeriesFileName;
  }
  const SeriesFile series = series_path.empty() ? SeriesFile() : read_series(series_path);
  const bool exported = shows_exports(series, survey.placed);
  if (is_series && !exported) survey.placed = {};
  survey.placed.atlas = open_atlas_of(survey.placed, options.atlas, run);
  if (exported || series_path.empty()) {
    survey.notes =
        take_hand_edits(survey.folder, EditsFile(survey.folder), {series_path}, survey.placed, run)
            .notes;
  } else {
    check_target(series, series_path, survey.placed.atlas->atlas, run);
    survey.placed = from_series(series, survey.folder, survey.placed.atlas);
    survey.ours = false;
  }
  for (Section& section : survey.placed.sections) {
    if (!section.box.empty()) section.anatomy = anatomy_of(section);
  }
  return survey;
}

}  // namespace

void Survey::refuse(const SurveyedImage& image, const std::string& reason) {
  ++failed_inputs;
  for (const std::size_t i : image.sections) placed.placements[i] = {.note = reason};
}

bool Survey::is_placed(const SurveyedImage& image) const {
  return std::ranges::any_of(image.sections,
                             [&](std::size_t i) { return placed.placements[i].placed(); });
}

Affine2 Survey::to_box(const SurveyedImage& image, std::size_t section) const {
  const cv::Rect2d box = placed.sections[section].box;
  return Affine2::translation({-box.x, -box.y}) * image.to_placed;
}

double Survey::pixel_um(const SurveyedImage& image, std::size_t section) const {
  return (placed.placements[section].plane * to_box(image, section)).pixel_um();
}

void Survey::warn_of_later_edits(Run& run) const {
  if (!ours || folder.empty() || stamp_of(folder / kEditsFileName) == edits_stamp) return;
  run.warn(
      fmt::format("{} was edited while this ran, so these results are out of date. Run it again.",
                  folder.string()));
}

SectionMap Survey::map(const SurveyedImage& image, std::size_t section) const {
  return {
      placed.atlas->atlas,    placed.placements[section],      placed.sections[section].box.size(),
      to_box(image, section), placed.sections[section].damage, tissue_classes};
}

Survey survey_of(PlacementFile placed) {
  Survey survey{std::move(placed)};
  survey.tissue_classes = classify(survey.placed.atlas->atlas.ontology);
  survey.images = images_of(survey.placed);
  Run quiet;
  settle_pixel_sizes(survey, std::nullopt, quiet);
  return survey;
}

Survey open_survey(const RegionsOptions& options, Run& run) {
  check_pixel_size(options.pixel_size_um);
  Survey survey = options.brain ? Survey{file_of(*options.brain)} : read_survey(options, run);
  if (options.brain && !options.atlas.empty())
    survey.placed.atlas = open_atlas_of(survey.placed, options.atlas, run);
  if (std::ranges::none_of(survey.placed.placements, &Placement::placed)) {
    throw std::runtime_error((options.brain ? "the brain" : options.input.string()) +
                             " has no section that is placed.");
  }

  survey.tissue_classes = classify(survey.placed.atlas->atlas.ontology);
  survey.images = images_of(survey.placed);
  options.images.empty() ? check_scans(survey, run) : use_copies(survey, options.images, run);
  if (!survey.ours) {
    for (const SurveyedImage& image : survey.images) {
      survey.placed.exports[image.sections[0]].picture = fs::absolute(image.source.path);
    }
    if (options.images.empty()) {
      survey.notes.emplace_back("Pixels are those of each slice's width and height in the series.");
    }
    find_missing_tissue(survey, run);
  }
  take_damage(options.damage, survey, run);
  settle_pixel_sizes(survey, options.pixel_size_um, run);
  return survey;
}

}  // namespace jetmatch
