#pragma once

#include <complex>
#include <span>
#include <vector>

#include "jetmatch/gabor/carriers.h"
#include "jetmatch/gabor/transform.h"

#include "jetmatch/gabor/jet_contrast.h"

namespace jetmatch {

using Response = std::complex<float>;

// Several times quicker than std::abs, which guards against overflow.
[[nodiscard]] inline float magnitude(Response r) {
  return std::sqrt(r.real() * r.real() + r.imag() * r.imag());
}

// A unit jet holds a jet's values (usually its magnitudes), then one more, the field's blank
// level, then zeros up to a whole number of vectors; all divided by their length. The dot product
// of two is the cosine of both papers (eq. 3) where there is structure. It tends to 1 between two
// blank jets, and to 0 between a blank jet and any other.
[[nodiscard]] constexpr int unit_jet_size(int channels) { return (channels + 8) / 8 * 8; }
[[nodiscard]] float similarity(std::span<const float> unit_a, std::span<const float> unit_b);

struct JetOptions {
  // A jet shorter than this fraction of the field's root-mean-square length is mostly blank.
  double blank_fraction = 0.02;
  // Keep the complex responses too, for displacement from phase.
  bool phases = false;
};

// Unit jets of one image on a grid of cells: cell (column, row) is at pixel stride * (column, row).
// Positions are pixel indices, and may be fractional; one outside the field means its nearest edge.
class JetField {
 public:
  JetField() = default;
  JetField(const GaborTransform& transform, const Image& image, const JetOptions& options = {});
  // From any values laid out as the transform's output, with the same number for each cell.
  // Jets no longer than `noise` are blank, however weak the rest of the field is.
  JetField(const GaborTransform& transform, std::span<const float> values, double blank_fraction,
           double noise, std::vector<Response> responses = {});

  // The mean of the evened unit jets of several pictures of one thing, such as an atlas's stains.
  // Where they disagree, a cell is shorter than 1.
  JetField(const GaborTransform& transform, std::span<const Image> images,
           const JetContrast& contrast);

  [[nodiscard]] const Bank& bank() const { return bank_; }
  [[nodiscard]] const Carriers& carriers() const { return carriers_; }
  [[nodiscard]] int stride() const { return stride_; }
  [[nodiscard]] int columns() const { return columns_; }
  [[nodiscard]] int rows() const { return rows_; }
  // Values in a jet, and floats in a unit jet.
  [[nodiscard]] int channels() const { return channels_; }
  [[nodiscard]] int jet_size() const { return unit_jet_size(channels_); }
  [[nodiscard]] bool has_phases() const { return !responses_.empty(); }

  [[nodiscard]] std::span<const float> cell(int column, int row) const {
    const std::size_t size = jet_size();
    return {&unit_jets_[(static_cast<std::size_t>(row) * columns_ + column) * size], size};
  }
  // Writes the unit jet at `position`, interpolated linearly. Returns the factor that turns it
  // back into raw values.
  float sample(PixelPoint position, std::span<float> unit_jet) const;
  // The bank's complex responses at `position`, with each carrier advanced exactly. Needs phases.
  void sample_responses(PixelPoint position, std::span<Response> out) const;

  // Between `unit_jet` and the unit jet at `position`.
  [[nodiscard]] float similarity(std::span<const float> unit_jet, PixelPoint position) const;
  // The same for the cells first + step * (i, j), i < count.width, j < count.height, row by row.
  void similarities(std::span<const float> unit_jet, cv::Point first, int step, cv::Size count,
                    std::span<float> out) const;

 private:
  explicit JetField(const GaborTransform& transform);

  Bank bank_;
  Carriers carriers_;
  int stride_ = 1;
  int columns_ = 0;
  int rows_ = 0;
  int channels_ = 0;
  std::vector<float> unit_jets_;
  std::vector<float> lengths_;
  std::vector<Response> responses_;
  // For each kernel, the turn of its carrier from a cell back to the one on its left, and above.
  std::vector<Response> back_x_;
  std::vector<Response> back_y_;
};

// The length of jet that rounding alone can produce from `image`.
[[nodiscard]] double rounding_noise(const Bank& bank, const Image& image);

}  // namespace jetmatch
