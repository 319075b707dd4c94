#include "jetmatch/counting/label_files.h"

#include <algorithm>

#include "jetmatch/base/runs.h"
#include "jetmatch/counting/regions.h"
#include "jetmatch/io/atlas/tiff_stack.h"
#include "jetmatch/io/csv.h"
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

cv::Mat1i zones_in(std::span<const SectionMap> maps, int width, cv::Range rows) {
  static_assert(kNoZone == 0);
  cv::Mat1i zones = cv::Mat1i::zeros(rows.size(), width);
  for (const SectionMap& map : maps) map.paint(zones, Affine2::translation({0, 1.0 * rows.start}));
  return zones;
}

// In place.
cv::Mat1i as_ids(cv::Mat1i zones, const Ontology& ontology) {
  int* const end = zones[0] + zones.total();
  for (int* run = zones[0]; run != end;) {
    const std::size_t length = run_length(run, end - run);
    const auto id = static_cast<int>(ontology[region_of(*run)].id);
    run = id == *run ? run + length : std::fill_n(run, length, id);
  }
  return zones;
}

}  // namespace

cv::Mat1i label_image(const RegionsResult& result, std::size_t index, cv::Range rows) {
  const SurveyedImage& image = result.survey.images.at(index);
  rows &= cv::Range(0, image.size.height);
  if (rows.empty()) return {};
  return as_ids(zones_in(maps_of(result.survey, image), image.size.width, rows),
                result.survey.placed.atlas->atlas.ontology);
}

Table label_names(const Ontology& ontology) {
  Table table{{"region_id", "acronym", "name", "parent_id", "red", "green", "blue"}};
  for (const Region& region : std::span(ontology).subspan(1)) {
    const auto [red, green, blue] = region.rgb;
    table.rows.push_back(
        {std::int64_t{region.id}, region.acronym, region.name,
         region.parent == kOutside ? Cell() : std::int64_t{ontology[region.parent].id},
         std::int64_t{red}, std::int64_t{green}, std::int64_t{blue}});
  }
  return table;
}

std::vector<std::string> label_stems(const Survey& survey) {
  std::vector<Section> files;
  for (const SurveyedImage& image : survey.images) files.push_back({image.source});
  return unique_stems(files);
}

void write_label_files(const Survey& survey, OutputSet& output, Run& run) {
  const std::vector<std::string> stems = label_stems(survey);
  const Atlas& atlas = survey.placed.atlas->atlas;
  const std::vector<bool> divided = divided_regions(atlas.labels, atlas.ontology);
  output.write("labels/names.csv", to_csv(label_names(atlas.ontology)));
  run.for_each("Writing labels", stems.size(), [&](std::size_t i) {
    const SurveyedImage& image = survey.images[i];
    const std::vector<SectionMap> maps = maps_of(survey, image);
    if (maps.empty()) return;
    std::vector<NestedOutlines> outlines;
    // Of a small image, the overview is the label image.
    cv::Mat1i painted;
    for (const SectionMap& map : maps) {
      const Overview view = map.overview();
      outlines.push_back(trace_nested_outlines(view, atlas.ontology));
      if (maps.size() == 1 && view.to_image == Affine2() && view.zones.size() == image.size)
        painted = view.zones;
    }
    output.write("outlines/" + stems[i] + ".geojson",
                 to_geojson(outlines, atlas.ontology, divided));
    TiffLayout layout{image.size};
    if (const auto um = image.pixel_size_um) layout.pixel_um = {*um, *um * image.scan.pixel_aspect};
    write_tiff_stack(output.stage("labels/" + stems[i] + ".tif"), layout, [&](int, cv::Range rows) {
      run.throw_if_cancelled();
      return as_ids(painted.empty() ? zones_in(maps, image.size.width, rows)
                                    : cv::Mat1i(painted.rowRange(rows)),
                    atlas.ontology);
    });
  });
}

}  // namespace jetmatch
