#include "jetmatch/counting/label_files.h"

#include "jetmatch/counting/regions.h"
#include "jetmatch/io/atlas/tiff_stack.h"
#include "jetmatch/io/file_names.h"
#include "jetmatch/io/geojson.h"

namespace jetmatch {
namespace {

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

}  // namespace

cv::Mat1i label_image(const RegionsResult& result, std::size_t index, cv::Range rows) {
  const SurveyedImage& image = result.survey.images.at(index);
  rows &= cv::Range(0, image.size.height);
  if (rows.empty()) return {};
  return ids_in(maps_of(result.survey, image), result.survey.placed.atlas->atlas.ontology,
                image.size.width, rows);
}

void write_label_files(const Survey& survey, OutputSet& output, Run& run) {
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

}  // namespace jetmatch
