#include "jetmatch/shapes/fields.h"

#include <algorithm>
#include <cmath>
#include "jetmatch/shapes/shape_encoder.h"

namespace jetmatch {
namespace {

// Kernels are shown out to this many standard deviations of the widest envelope.
constexpr double kKernelExtent = 3;
// In pixels.
constexpr int kLargestKernelPicture = 257;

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

void map_field(ExtensionField field, Fields& result) {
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

}  // namespace

Fields fields_of(const Image& image, const ShapeModel& model) {
  const Activations field = ShapeEncoder(model).activate(image, model.sampling);
  Fields result{.image = image,
                .kernels = cosine_kernels(model.bank()),
                .activations = planes_of(field.transform, field.values)};
  result.raw = field.raw.empty() ? result.activations : planes_of(field.transform, field.raw);
  map_field(model.extension_field(), result);
  return result;
}

}  // namespace jetmatch
