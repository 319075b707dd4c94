#include "jetmatch/measure/cells/band_pass.h"

#include <array>
#include <opencv2/imgproc.hpp>
#include <vector>

#include "jetmatch/measure/cells/blobs.h"
#include "jetmatch/measure/row_kernels.h"

namespace jetmatch {
namespace {

// In diameters. A narrower centre splits large cells, and a wider one joins neighbours.
constexpr double kCentreSigma = 0.25;
constexpr double kSurroundSigma = 0.36;
constexpr int kCentreReach = 4;

std::vector<const float*> rows_from(const Image& image, int first, int count) {
  std::vector<const float*> rows(count);
  for (int k = 0; k < count; ++k) rows[k] = image[first + k];
  return rows;
}

void add_shifts(const std::vector<float>& line, int first, int count,
                std::vector<const float*>& shifts) {
  for (int k = 0; k < count; ++k) shifts.push_back(&line[first + k]);
}

Image extreme_within(const Image& view, int reach, decltype(least_of_rows) extreme) {
  Image result(view.rows - 2 * reach, view.cols - 2 * reach);
  const std::vector<const float*> rows = rows_from(view, 0, view.rows);
  std::vector<float> line(view.cols);
  std::vector<const float*> shifts;
  add_shifts(line, 0, 2 * reach + 1, shifts);
  for (int y = 0; y < result.rows; ++y) {
    extreme(std::span(rows).subspan(y, shifts.size()), view.cols, line.data());
    extreme(shifts, result.cols, result[y]);
  }
  return result;
}

std::vector<float> gaussian(int reach, double sigma) {
  return cv::getGaussianKernel(2 * reach + 1, sigma * kViewDiameter, CV_32F);
}

}  // namespace

Image darkest_within(const Image& view, int reach) {
  return extreme_within(view, reach, least_of_rows);
}

Image brightest_within(const Image& view, int reach) {
  return extreme_within(view, reach, greatest_of_rows);
}

Image band_passed(const Image& view) {
  const std::vector<float> centre = gaussian(kCentreReach, kCentreSigma);
  const std::vector<float> surround = gaussian(kBandPassReach, kSurroundSigma);
  std::vector<float> difference = centre;
  for (const float weight : surround) difference.push_back(-weight);

  Image result(view.rows - 2 * kBandPassReach, view.cols - 2 * kBandPassReach);
  const std::vector<const float*> rows = rows_from(view, 0, view.rows);
  std::vector<float> narrow(view.cols);
  std::vector<float> wide(view.cols);
  constexpr int kInset = kBandPassReach - kCentreReach;
  std::vector<const float*> shifts;
  add_shifts(narrow, kInset, 2 * kCentreReach + 1, shifts);
  add_shifts(wide, 0, 2 * kBandPassReach + 1, shifts);
  for (int y = 0; y < result.rows; ++y) {
    weigh_rows(std::span(rows).subspan(y + kInset, centre.size()), centre.data(), view.cols,
               narrow.data());
    weigh_rows(std::span(rows).subspan(y, surround.size()), surround.data(), view.cols,
               wide.data());
    weigh_rows(shifts, difference.data(), result.cols, result[y]);
  }
  return result;
}

}  // namespace jetmatch
