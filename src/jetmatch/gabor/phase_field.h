#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "jetmatch/gabor/jet_field.h"
#include "jetmatch/gabor/large_vector.h"

namespace jetmatch {

// The complex responses of one image, to which many jets are matched by phase at once, one in each
// lane of a vector. Cells and positions are as in a JetField, and so is what lies between cells.
class PhaseField {
 public:
  // Another image's responses to the same bank, and a position in this field.
  struct Probe {
    const Response* jet;
    PixelPoint position;
  };

  struct Found {
    PixelPoint position;
    // Of the phases there, from -1 to 1.
    float agreement;
  };

  // Of a probe's responses and the field's: their dot product, and each one's with itself.
  using Products = cv::Vec3f;

  PhaseField() = default;
  PhaseField(const GaborTransform& transform, const Image& image);

  [[nodiscard]] const Bank& bank() const { return bank_; }
  [[nodiscard]] const Carriers& carriers() const { return carriers_; }
  [[nodiscard]] int stride() const { return stride_; }
  [[nodiscard]] int columns() const { return columns_; }
  [[nodiscard]] int rows() const { return rows_; }
  // Laid out as the transform's output.
  [[nodiscard]] std::span<const Response> responses() const {
    return {reinterpret_cast<const Response*>(parts_.data()), parts_.size() / 2};
  }
  [[nodiscard]] std::span<const Response> cell(int column, int row) const {
    const std::size_t size = bank_.size();
    return responses().subspan((static_cast<std::size_t>(row) * columns_ + column) * size, size);
  }

  // Moves each probe to where its phases fit, or with `negative` those of its negative. It must
  // start within half the longest wavelength. If there are `gains`, one for each kernel, both
  // sides' responses are multiplied by them.
  [[nodiscard]] std::vector<Found> follow(std::span<const Probe> probes,
                                          std::span<const float> gains, bool negative) const;

  // [probe][scale], with the probes held where they are.
  [[nodiscard]] std::vector<Products> compare(std::span<const Probe> probes) const;

 private:
  Bank bank_;
  Carriers carriers_;
  int stride_ = 1;
  int columns_ = 0;
  int rows_ = 0;
  // Real and imaginary, as floats because complex numbers would be set to zero first.
  LargeVector<float> parts_;
};

// 0 if either side has no response.
[[nodiscard]] inline double cosine_of(const PhaseField::Products& products) {
  const double powers = static_cast<double>(products[1]) * products[2];
  return powers > 0 ? products[0] / std::sqrt(powers) : 0;
}

}  // namespace jetmatch
