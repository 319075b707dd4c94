#include "jetmatch/gabor/jet_field.h"

#include <algorithm>
#include <cmath>
#include <opencv2/core.hpp>
#include <stdexcept>

#include "jetmatch/gabor/jet_math.h"

namespace jetmatch {
namespace {

// A float FFT is good to about 1e-6 of the brightest pixel; this leaves a wide margin.
constexpr double kRelativeRounding = 2e-5;
// Keeps the blank level of an all-zero image positive, and its square a normal float.
constexpr double kLeastBlankLevel = 1e-15;

// The two cells on either side of a coordinate, and how far it lies towards the second.
struct Between {
  std::array<int, 2> cells;
  float fraction;
};

Between between(double pixel, int stride, int count) {
  const double cell = pixel > 0 ? std::min(pixel / stride, count - 1.0) : 0.0;
  const int first = static_cast<int>(cell);
  return {{first, std::min(first + 1, count - 1)}, static_cast<float>(cell - first)};
}

struct Corners {
  std::array<std::size_t, 4> cells;
  std::array<float, 4> weights;
};

inline Corners corners(const JetField& field, PixelPoint position) {
  const Between x = between(position.x, field.stride(), field.columns());
  const Between y = between(position.y, field.stride(), field.rows());
  const std::size_t top = static_cast<std::size_t>(y.cells[0]) * field.columns();
  const std::size_t bottom = static_cast<std::size_t>(y.cells[1]) * field.columns();
  return {{top + x.cells[0], top + x.cells[1], bottom + x.cells[0], bottom + x.cells[1]},
          {(1 - x.fraction) * (1 - y.fraction), x.fraction * (1 - y.fraction),
           (1 - x.fraction) * y.fraction, x.fraction * y.fraction}};
}

// Raw values are what vary linearly, so each unit jet counts by its length.
jet_math::Blend blend(const Corners& at, const std::vector<float>& unit_jets,
                      const std::vector<float>& lengths, std::size_t jet_size) {
  jet_math::Blend result;
  for (std::size_t i = 0; i < at.cells.size(); ++i) {
    result.jets[i] = unit_jets.data() + at.cells[i] * jet_size;
    result.weights[i] = at.weights[i] * lengths[at.cells[i]];
  }
  return result;
}

// Unlike operator*, it has no branch for infinities, so loops of it become vector code.
Response times(Response a, Response b) {
  return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
}

JetField magnitude_field(const GaborTransform& transform, const Image& image,
                         const JetOptions& options) {
  std::vector<float> magnitudes(transform.output_size());
  std::vector<Response> responses;
  if (options.phases) {
    responses.resize(transform.output_size());
    transform.responses(image, responses);
    std::ranges::transform(responses, magnitudes.begin(), magnitude);
  } else {
    transform.magnitudes(image, magnitudes);
  }
  return {transform, magnitudes, options.blank_fraction, rounding_noise(transform.bank(), image),
          std::move(responses)};
}

}  // namespace

float similarity(std::span<const float> unit_a, std::span<const float> unit_b) {
  return jet_math::dot(unit_a.data(), unit_b.data(), unit_a.size());
}

double rounding_noise(const Bank& bank, const Image& image) {
  double least = 0;
  double most = 0;
  // Several times quicker than cv::norm.
  cv::minMaxIdx(image, &least, &most);
  return kRelativeRounding * bank.gain * std::max(-least, most);
}

JetField::JetField(const GaborTransform& transform)
    : bank_(transform.bank()),
      carriers_(bank_),
      stride_(transform.stride()),
      columns_(transform.columns()),
      rows_(transform.rows()) {}

JetField::JetField(const GaborTransform& transform, const Image& image, const JetOptions& options)
    : JetField(magnitude_field(transform, image, options)) {}

JetField::JetField(const GaborTransform& transform, std::span<const float> values,
                   double blank_fraction, double noise, std::vector<Response> responses)
    : JetField(transform) {
  responses_ = std::move(responses);
  const std::size_t cells = static_cast<std::size_t>(columns_) * rows_;
  if (values.empty() || values.size() % cells != 0) {
    throw std::invalid_argument("a jet field needs the same number of values for each cell");
  }
  for (int j = 0; has_phases() && j < carriers_.size(); ++j) {
    back_x_.push_back(std::polar(1.0F, -carriers_.kx(j) * static_cast<float>(stride_)));
    back_y_.push_back(std::polar(1.0F, -carriers_.ky(j) * static_cast<float>(stride_)));
  }
  channels_ = static_cast<int>(values.size() / cells);
  const std::size_t size = jet_size();
  unit_jets_.resize(cells * size);
  lengths_.resize(cells);

  double all_squares = 0;
  for (std::size_t i = 0; i < cells; ++i) {
    float* jet = &unit_jets_[i * size];
    std::copy_n(&values[i * channels_], channels_, jet);
    lengths_[i] = jet_math::dot(jet, jet, size);
    all_squares += lengths_[i];
  }
  const auto blank = static_cast<float>(
      std::max({blank_fraction * std::sqrt(all_squares / cells), noise, kLeastBlankLevel}));
  for (std::size_t i = 0; i < cells; ++i) {
    const std::span jet(&unit_jets_[i * size], size);
    jet[channels_] = blank;
    lengths_[i] = std::sqrt(lengths_[i] + blank * blank);
    const float scale = 1 / lengths_[i];
    for (float& value : jet) value *= scale;
  }
}

JetField::JetField(const GaborTransform& transform, std::span<const Image> images,
                   const JetContrast& contrast)
    : JetField(transform) {
  if (bank_.orientations != JetContrast::kOrientations) {
    throw std::invalid_argument("only jets of 8 orientations can be evened out");
  }
  channels_ = bank_.size();
  lengths_.assign(static_cast<std::size_t>(columns_) * rows_, 1);
  unit_jets_.resize(lengths_.size() * jet_size());
  thread_local std::vector<float> magnitudes;
  magnitudes.resize(transform.output_size());
  for (const Image& image : images) {
    transform.magnitudes(image, magnitudes);
    jet_math::add_evened(magnitudes.data(), lengths_.size(), channels_, jet_size(), contrast,
                         1.0F / static_cast<float>(images.size()), unit_jets_.data());
  }
}

float JetField::sample(PixelPoint position, std::span<float> unit_jet) const {
  const auto [jets, weights] = blend(corners(*this, position), unit_jets_, lengths_, jet_size());
  for (std::size_t i = 0; i < unit_jet.size(); ++i) {
    unit_jet[i] = weights[0] * jets[0][i] + weights[1] * jets[1][i] + weights[2] * jets[2][i] +
                  weights[3] * jets[3][i];
  }
  const float norm = std::sqrt(jetmatch::similarity(unit_jet, unit_jet));
  for (float& value : unit_jet) value /= norm;
  return norm;
}

void JetField::sample_responses(PixelPoint position, std::span<Response> out) const {
  if (!has_phases()) throw std::logic_error("this jet field was made without phases");
  const Corners at = corners(*this, position);
  const std::size_t kernels = carriers_.size();
  const std::size_t row = at.cells[0] / columns_;
  const PixelPoint cell{static_cast<double>(at.cells[0] - row * columns_),
                        static_cast<double>(row)};
  KernelValues cosine, sine;
  carriers_.phasors(position - stride_ * cell, cosine, sine);
  const auto corner = [&](int i, std::size_t j) {
    return at.weights[i] * responses_[at.cells[i] * kernels + j];
  };
  for (std::size_t j = 0; j < kernels; ++j) {
    const Response top = corner(0, j) + times(corner(1, j), back_x_[j]);
    const Response bottom = corner(2, j) + times(corner(3, j), back_x_[j]);
    out[j] = times(top + times(bottom, back_y_[j]), {cosine[j], sine[j]});
  }
}

float JetField::similarity(std::span<const float> unit_jet, PixelPoint position) const {
  const Corners at = corners(*this, position);
  const std::size_t size = unit_jet.size();
  if (at.weights[0] == 1)
    return jet_math::dot(unit_jet.data(), &unit_jets_[at.cells[0] * size], size);
  return jet_math::cosine(unit_jet.data(), blend(at, unit_jets_, lengths_, size), size);
}

void JetField::similarities(std::span<const float> unit_jet, cv::Point first, int step,
                            cv::Size count, std::span<float> out) const {
  const std::size_t size = unit_jet.size();
  std::array<std::size_t, 32> offsets;
  for (std::size_t left = 0; left < static_cast<std::size_t>(count.width); left += offsets.size()) {
    const std::size_t run = std::min(offsets.size(), count.width - left);
    for (std::size_t i = 0; i < run; ++i) {
      offsets[i] = std::clamp(first.x + step * static_cast<int>(left + i), 0, columns_ - 1) * size;
    }
    for (int j = 0; j < count.height; ++j) {
      const float* row = cell(0, std::clamp(first.y + step * j, 0, rows_ - 1)).data();
      jet_math::dots(unit_jet.data(), row, offsets.data(), run, size,
                     &out[static_cast<std::size_t>(j) * count.width + left]);
    }
  }
}

}  // namespace jetmatch
