#include "jetmatch/commands/shapes/fields.h"

#include <fmt/core.h>

#include <algorithm>
#include <opencv2/core.hpp>

#include "jetmatch/commands/shapes/shape_input.h"
#include "jetmatch/io/image_file.h"
#include "jetmatch/io/npy.h"
#include "jetmatch/report/field_sheets.h"

namespace jetmatch {
namespace {

void write_planes(const std::filesystem::path& path, std::span<const Image> planes,
                  std::size_t orientations) {
  std::vector<float> values;
  for (const Image& plane : planes) values.insert(values.end(), plane[0], plane[0] + plane.total());
  const std::array shape = {planes.size() / orientations, orientations,
                            static_cast<std::size_t>(planes.front().rows),
                            static_cast<std::size_t>(planes.front().cols)};
  write_npy(path, shape, values);
}

}  // namespace

FieldsResult fields(const FieldsOptions& options, Run& run) {
  ShapeModel model = resolve(options.model);
  if (model.cells == Cells::kSimple) {
    throw std::invalid_argument("--cells is simple; fields shows complex or cosine cells.");
  }
  // Pictures are better at every pixel, unless the user wants to see just what is matched.
  model.sampling = options.model.sampling.value_or(1);
  const ImageSource source = only_image(options.inputs, "fields");
  const ShapeImage image = read_shape(source, model);
  FieldsResult result{{}, {"fields", model, {image.note}}, {source}};
  run.with_threads([&] { static_cast<Fields&>(result) = fields_of(image.fitted.pixels, model); });
  return result;
}

void save(const FieldsResult& result, const std::filesystem::path& folder, Run& run) {
  const ShapeModel& model = result.settings.model;
  OutputSet outputs(folder, "fields", result.inputs);
  for (const auto& [name, sheet] : field_sheets(result, model, result.settings.images[0].name)) {
    outputs.write(name, encode_png(sheet));
  }
  write_planes(outputs.stage("activations.npy"), result.activations, model.orientations);
  if (model.has_grouping()) {
    write_planes(outputs.stage("raw_activations.npy"), result.raw, model.orientations);
  }
  outputs.retire("raw_activations.png");
  outputs.retire("raw_activations.npy");
  outputs.write("settings.json", to_json(result.settings));
  outputs.commit(run.warner());
}

std::vector<Flag> flags_of(FieldsOptions& options) {
  std::vector<Flag> flags = {
      {"IMAGE", "", "The image to show the fields of", &options.inputs, true}};
  add_model_flags(flags, options.model, false);
  return flags;
}

}  // namespace jetmatch
