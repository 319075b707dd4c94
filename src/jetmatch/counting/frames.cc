#include "jetmatch/counting/frames.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

namespace jetmatch {
namespace {

Affine2 from_microns(const SurveyedImage& image, std::optional<double> pixel_um,
                     double unit_um = 1) {
  if (!pixel_um) return {};
  return Affine2::scaling(unit_um / *pixel_um, unit_um / (*pixel_um * image.scan.pixel_aspect));
}

Affine2 from_own_unit(const SurveyedImage& image) {
  const auto& calibration = image.scan.calibration;
  if (!calibration) return from_microns(image, image.scan.stated_pixel_um);
  return Affine2::translation(calibration->origin) *
         Affine2::scaling(1 / calibration->scale.x, 1 / calibration->scale.y);
}

bool are_equal(const Affine2& a, const Affine2& b) {
  const auto near = [](double x, double y) { return std::abs(x - y) <= 1e-5 * std::abs(x); };
  return near(a.a11, b.a11) && near(a.a22, b.a22) && near(a.tx, b.tx) && near(a.ty, b.ty);
}

}  // namespace

std::vector<TableFrame> frames_of(const PointTable& table, const Survey& survey,
                                  std::span<const std::size_t> used) {
  std::vector<TableFrame> frames;
  const auto add = [&](const std::string& name, bool plausible,
                       const std::function<Affine2(const SurveyedImage&)>& to_pixels) {
    TableFrame frame{std::vector<Affine2>(survey.images.size()), name, plausible};
    for (const std::size_t i : used) frame.to_pixels[i] = to_pixels(survey.images[i]);
    const auto is_same = [&](const TableFrame& other) {
      return std::ranges::equal(other.to_pixels, frame.to_pixels, are_equal);
    };
    if (std::ranges::none_of(frames, is_same)) frames.push_back(std::move(frame));
  };
  if (table.writer == PointTable::Writer::kFiji) {
    const bool calibrated = std::ranges::any_of(
        used, [&](std::size_t i) { return survey.images[i].scan.stated_pixel_um.has_value(); });
    add("in the unit that the images are calibrated in", true, from_own_unit);
    // As Bio-Formats calibrates them.
    add("in µm", true,
        [](const auto& image) { return from_microns(image, image.scan.stated_pixel_um); });
    add("in pixels", !calibrated, [](const auto&) { return Affine2(); });
    add("in µm", false, [](const auto& image) { return from_microns(image, image.pixel_size_um); });
    return frames;
  }
  const auto as_headed = [&](const SurveyedImage& image) {
    if (!table.unit_um || !survey.is_placed(image)) return Affine2();
    if (image.pixel_size_um) return from_microns(image, image.pixel_size_um, *table.unit_um);
    throw std::runtime_error(fmt::format(
        "{} gives positions as \"{}\", but the pixel size of {} is not known. Give it in µm with "
        "--pixel-size, or export the positions in pixels.",
        table.path.string(), table.rows.columns()[table.x_column], image.source.name));
  };
  add("from the corner of the scanned area", true, as_headed);
  // As OpenSlide itself counts, and QuPath only if it is told to.
  add("from the corner of the whole slide", true, [&](const SurveyedImage& image) {
    return Affine2::translation({1.0 * image.scan.slide.x, 1.0 * image.scan.slide.y}) *
           as_headed(image);
  });
  return frames;
}

}  // namespace jetmatch
