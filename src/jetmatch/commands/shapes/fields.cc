#include "jetmatch/commands/shapes/fields.h"

#include <fmt/core.h>

#include <algorithm>
#include <opencv2/core.hpp>

#include "jetmatch/commands/shapes/shape_input.h"
#include "jetmatch/io/image_file.h"
#include "jetmatch/io/npy.h"
#include "jetmatch/report/shape_pictures.h"

namespace jetmatch {
namespace {

// Kernels are shown out to this many standard deviations of the widest envelope.
constexpr double kKernelExtent = 3;
// In pixels.
constexpr int kLargestKernelPicture = 257;
constexpr int kTileSide = 128;
constexpr int kLargeTileSide = 384;

// The response to one bright pixel is the kernel itself.
std::vector<Image> cosine_kernels(const Bank& bank) {
  const double widest = bank.sigma / length(bank.wave_vector(bank.size() - 1));
  const int radius = std::min(static_cast<int>(kKernelExtent * widest), kLargestKernelPicture / 2);
  Image point(2 * radius + 1, 2 * radius + 1, 0.0F);
  point(radius, radius) = 1;
  const GaborTransform transform(bank, point.size());
  std::vector<Response> responses(transform.output_size());
  transform.responses(point, responses);
  std::vector<float> real_parts;
  for (const Response response : responses) real_parts.push_back(response.real());
  return planes_of(transform, real_parts);
}

void map_field(ExtensionField field, FieldsResult& result) {
  if (field.kind == FieldKind::kNone) field.kind = FieldKind::kBroad;
  const int radius = static_cast<int>(field.extent());
  result.strength = Image(2 * radius + 1, 2 * radius + 1, 0.0F);
  result.direction = Image(result.strength.size(), NAN);
  for (int y = -radius; y <= radius; ++y) {
    for (int x = -radius; x <= radius; ++x) {
      if (const auto sample = field.at({1.0 * x, 1.0 * y})) {
        result.strength(y + radius, x + radius) = static_cast<float>(sample->strength);
        result.direction(y + radius, x + radius) =
            static_cast<float>(to_degrees(sample->direction));
      }
    }
  }
}

Image sum_of(std::span<const Image> planes) {
  Image sum(planes.front().size(), 0.0F);
  for (const Image& plane : planes) sum += plane;
  return sum;
}

// The angle of the lines that an orientation answers to, in the bank's own sense of turning.
std::string line_angle(const ShapeModel& model, int orientation) {
  return fmt::format("{:.4g} deg", std::fmod(90 + 180.0 * orientation / model.orientations, 180));
}

// Orientations from horizontal lines on, as in Kalocsai's figures.
int shown_orientation(const ShapeModel& model, int column) {
  return (column + model.orientations / 2) % model.orientations;
}

Picture kernel_picture(const Image& kernel) {
  const double peak = cv::norm(kernel, cv::NORM_INF);
  return grey_picture(kernel, -peak, peak);
}

Picture kernel_sheet(const FieldsResult& result) {
  const ShapeModel& model = result.settings.model;
  std::vector<std::vector<Tile>> rows(model.scales);
  for (int scale = 0; scale < model.scales; ++scale) {
    for (int column = 0; column < model.orientations; ++column) {
      const int u = shown_orientation(model, column);
      rows[scale].push_back({kernel_picture(result.kernels[scale * model.orientations + u]),
                             fmt::format("scale {}, {}", scale, line_angle(model, u))});
    }
  }
  return contact_sheet(rows, kTileSide);
}

// Figs 5, 6 and 9: for each scale its kernel, each orientation, and the sum of all so far. The
// orientations of a scale share one grey scale, so that a silent one stays dark.
Picture activation_sheet(const FieldsResult& result, std::span<const Image> planes) {
  const ShapeModel& model = result.settings.model;
  const int count = model.orientations;
  std::vector<std::vector<Tile>> rows;
  for (int scale = 0; scale * count < std::ssize(planes); ++scale) {
    const std::span<const Image> own = planes.subspan(scale * count, count);
    double peak = rounding_noise(model.bank(), result.image);
    for (const Image& plane : own) peak = std::max(peak, cv::norm(plane, cv::NORM_INF));
    std::vector<Tile>& row = rows.emplace_back();
    const bool of_bank = scale < model.scales;
    if (of_bank) {
      row.push_back({kernel_picture(result.kernels[scale * count + shown_orientation(model, 0)]),
                     fmt::format("scale {}", scale)});
    } else {
      row.push_back({{}, scale == model.scales ? "vertices" : "curvature"});
    }
    for (int column = 0; column < count; ++column) {
      const int u = shown_orientation(model, column);
      row.push_back({grey_picture(own[u], 0, peak), line_angle(model, u)});
    }
    const Image sum = sum_of(of_bank ? planes.first((scale + 1) * count) : own);
    row.push_back({grey_picture(sum, 0, std::max(peak, cv::norm(sum, cv::NORM_INF))),
                   of_bank ? "cumulative" : "sum"});
  }
  return contact_sheet(rows, kTileSide);
}

// Fig. 10: the image, and the sums over ever more scales before and after grouping.
Picture cumulative_sheet(const FieldsResult& result) {
  const ShapeModel& model = result.settings.model;
  std::vector<std::vector<Tile>> rows;
  const auto add_row = [&](std::span<const Image> planes, const char* what) {
    std::vector<Tile>& row = rows.emplace_back(1);
    for (int scale = 0; scale < model.scales; ++scale) {
      row.push_back({grey_picture(sum_of(planes.first((scale + 1) * model.orientations))),
                     fmt::format("{}, scales 0 to {}", what, scale)});
    }
  };
  add_row(result.raw, "raw");
  if (model.has_grouping()) add_row(result.activations, "grouped");
  rows[0][0] = {grey_picture(result.image), result.settings.images.front().name};
  return contact_sheet(rows, 2 * kTileSide);
}

// Fig. 8.
Picture field_sheet(const FieldsResult& result) {
  return contact_sheet({{{grey_picture(cv::abs(result.direction), 0, 90),
                          "direction: black horizontal, white vertical"},
                         {grey_picture(result.strength, 0, 1), "strength"}}},
                       kLargeTileSide);
}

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
  FieldsResult result{{"fields", model, {image.note}}, {source}, image.fitted.pixels};
  run.with_threads([&] {
    const Activations field = ShapeEncoder(model).activate(result.image, model.sampling);
    result.activations = planes_of(field.transform, field.values);
    result.raw = field.raw.empty() ? result.activations : planes_of(field.transform, field.raw);
    result.kernels = cosine_kernels(model.bank());
  });
  map_field(model.extension_field(), result);
  return result;
}

void save(const FieldsResult& result, const std::filesystem::path& folder, Run& run) {
  const ShapeModel& model = result.settings.model;
  OutputSet outputs(folder, "fields", result.inputs);
  outputs.write("kernels.png", encode_png(kernel_sheet(result)));
  outputs.write("activations.png", encode_png(activation_sheet(result, result.activations)));
  outputs.write("cumulative.png", encode_png(cumulative_sheet(result)));
  outputs.write("field.png", encode_png(field_sheet(result)));
  write_planes(outputs.stage("activations.npy"), result.activations, model.orientations);
  if (model.has_grouping()) {
    outputs.write("raw_activations.png", encode_png(activation_sheet(result, result.raw)));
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
