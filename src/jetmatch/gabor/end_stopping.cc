#include "jetmatch/gabor/end_stopping.h"

#include <algorithm>
#include <opencv2/core.hpp>

#include "jetmatch/base/cancellation.h"
#include "jetmatch/gabor/extension_field.h"

namespace jetmatch {
namespace {

// How far along the line the inhibiting cells lie, in standard deviations of the kernel's envelope:
// just outside the cell's own receptive field.
constexpr double kEndZoneDistance = 2.5;
// Orientations that form a vertex differ by at least this part of a half turn.
constexpr double kLeastVertexAngle = 0.25;

double envelope_px(const Bank& bank, int kernel) {
  return bank.sigma / length(bank.wave_vector(kernel));
}

// For each orientation, the mean over scales, blurred.
std::vector<Image> pooled(const Bank& bank, std::span<const Image> planes, double sigma_cells) {
  std::vector<Image> result;
  for (int orientation = 0; orientation < bank.orientations; ++orientation) {
    stop_if_cancelled();
    Image sum(planes.front().size(), 0.0F);
    for (int j = orientation; j < bank.size(); j += bank.orientations) sum += planes[j];
    result.push_back(blurred(sum / bank.scales, sigma_cells));
  }
  return result;
}

}  // namespace

EndStopped end_stopped(const Bank& bank, std::span<const Image> planes, int stride) {
  EndStopped result;
  for (int j = 0; j < bank.size(); ++j) {
    stop_if_cancelled();
    const Image& plane = planes[j];
    const PixelPoint away = kEndZoneDistance * envelope_px(bank, j) / stride *
                            line_direction(bank, j % bank.orientations);
    const Image ahead = warped(plane, Affine2::translation(away), plane.size());
    const Image behind = warped(plane, Affine2::translation(-1 * away), plane.size());
    const Image stopped_once = cv::max(plane - cv::min(ahead, behind), 0);
    result.curves.emplace_back(cv::max(plane - cv::max(ahead, behind), 0));
    result.ends.emplace_back(stopped_once - result.curves.back());
  }
  return result;
}

std::vector<Image> vertices_and_curvature(const Bank& bank, std::span<const Image> planes,
                                          const EndStopped& stopped, int stride) {
  // Wide enough that the two arms of a vertex meet: the envelope of the middle scale.
  const double sigma = envelope_px(bank, bank.scales / 2 * bank.orientations) / stride;
  const std::vector<Image> lines = pooled(bank, planes, sigma);
  std::vector<Image> result = pooled(bank, stopped.ends, sigma);
  const int count = bank.orientations;
  for (int u = 0; u < count; ++u) {
    Image crossing(result[u].size(), 0.0F);
    for (int v = 0; v < count; ++v) {
      const int apart = std::min(std::abs(u - v), count - std::abs(u - v));
      if (apart >= kLeastVertexAngle * count) crossing = cv::max(crossing, lines[v]);
    }
    result[u] = cv::min(result[u], crossing);
  }
  for (Image& curvature : pooled(bank, stopped.curves, sigma)) result.push_back(curvature);
  return result;
}

void inhibit_across_orientations(const Bank& bank, std::span<Image> planes, double strength) {
  for (int first = 0; first < bank.size(); first += bank.orientations) {
    const std::span<Image> scale = planes.subspan(first, bank.orientations);
    Image inhibition(scale.front().size(), 0.0F);
    for (const Image& plane : scale) inhibition += plane * (strength / bank.orientations);
    for (Image& plane : scale) plane = Image(cv::max(plane - inhibition, 0));
  }
}

}  // namespace jetmatch
