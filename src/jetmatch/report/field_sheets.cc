#include "jetmatch/report/field_sheets.h"

#include <fmt/format.h>
#include <algorithm>
#include <cmath>
#include <opencv2/core.hpp>
#include <span>
#include "jetmatch/gabor/jet_field.h"

namespace jetmatch {
namespace {

// In pixels.
constexpr int kTileSide = 128;
constexpr int kLargeTileSide = 384;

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

Figure kernel_picture(const Image& kernel) {
  const double peak = cv::norm(kernel, cv::NORM_INF);
  return grey_picture(kernel, -peak, peak);
}

Figure kernel_sheet(const Fields& result, const ShapeModel& model) {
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
Figure activation_sheet(const Fields& result, const ShapeModel& model,
                        std::span<const Image> planes) {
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
Figure cumulative_sheet(const Fields& result, const ShapeModel& model, const std::string& name) {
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
  rows[0][0] = {grey_picture(result.image), name};
  return contact_sheet(rows, 2 * kTileSide);
}

// Fig. 8.
Figure field_sheet(const Fields& result) {
  return contact_sheet({{{grey_picture(cv::abs(result.direction), 0, 90),
                          "direction: black horizontal, white vertical"},
                         {grey_picture(result.strength, 0, 1), "strength"}}},
                       kLargeTileSide);
}

}  // namespace

std::vector<std::pair<std::string, Figure>> field_sheets(const Fields& fields,
                                                         const ShapeModel& model,
                                                         const std::string& name) {
  std::vector<std::pair<std::string, Figure>> sheets{
      {"kernels.png", kernel_sheet(fields, model)},
      {"activations.png", activation_sheet(fields, model, fields.activations)},
      {"cumulative.png", cumulative_sheet(fields, model, name)},
      {"field.png", field_sheet(fields)}};
  if (model.has_grouping())
    sheets.emplace_back("raw_activations.png", activation_sheet(fields, model, fields.raw));
  return sheets;
}

}  // namespace jetmatch
