#include "jetmatch/gabor/extension_field.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <mutex>
#include <opencv2/core.hpp>
#include <tuple>

#include "jetmatch/base/cancellation.h"

namespace jetmatch {
namespace {

constexpr double kNarrowLimit = to_radians(15);
constexpr double kBroadLimit = to_radians(90);
// In reaches: where the strength straight ahead has fallen to 1%.
constexpr double kExtent = 2.15;
// Tight curves fall far below what a float sum can show, and into slow subnormal numbers.
constexpr double kLeastStrength = 1e-12;
// Samples along each side of a cell. Near the edge, the narrow wedge is thinner than a pixel.
constexpr int kSubsamples = 4;
// Between calls: a few fields of up to 4 MB each.
constexpr std::size_t kConnectionsKept = 4;
constexpr std::size_t kMostWeightsKept = 1 << 20;

// Calls add(cell offset, whether ahead of the edge, sample) all over the field.
template <class Add>
void sample_field(const ExtensionField& field, PixelPoint along, int radius, int stride,
                  const Add& add) {
  const PixelPoint across{-along.y, along.x};
  const int half = radius * kSubsamples + kSubsamples / 2;
  for (int j = -half; j < half; ++j) {
    for (int i = -half; i < half; ++i) {
      const PixelPoint cell = 1.0 / kSubsamples * PixelPoint{i + 0.5, j + 0.5};
      const PixelPoint offset = stride * PixelPoint{dot(cell, along), dot(cell, across)};
      if (const auto sample = field.at(offset)) {
        add(cv::Point(cvRound(cell.x), cvRound(cell.y)), offset.x > 0, *sample);
      }
    }
  }
}

// The narrow field's strength summed over the plane, in square pixels.
double narrow_mass(ExtensionField field) {
  constexpr int kSteps = 64;
  field.kind = FieldKind::kNarrow;
  const double step = field.extent() / kSteps;
  const double turn = kNarrowLimit / 2 / kSteps;
  double quarter = 0;
  for (int i = 0; i < kSteps; ++i) {
    for (int j = 0; j < kSteps; ++j) {
      const double distance = (i + 0.5) * step;
      const auto sample = field.at(Affine2::rotation((j + 0.5) * turn)({distance, 0}));
      if (sample) quarter += sample->strength * distance * step * turn;
    }
  }
  return 4 * quarter;
}

// `region` has the cell that gives in its middle.
void add_stretches(const Image& region, int source, int subregion, Connections& to) {
  for (int y = 0; y < region.rows; ++y) {
    for (int x = 0; x < region.cols; ++x) {
      if (region(y, x) == 0) continue;
      if (x == 0 || region(y, x - 1) == 0) {
        to.stretches.push_back({source,
                                subregion,
                                {x - to.radius, y - to.radius},
                                0,
                                static_cast<int>(to.weights.size())});
      }
      ++to.stretches.back().length;
      to.weights.push_back(region(y, x));
    }
  }
}

Connections connect(const ExtensionField& field, const Bank& bank, int radius, int stride) {
  const int count = bank.orientations;
  Connections result{field.kind, count, radius};
  const double weight = std::pow(1.0 * stride / kSubsamples, 2) / narrow_mass(field);
  const double orientations_per_radian = (bank.clockwise ? count : -count) / std::numbers::pi;
  for (int source = 0; source < count; ++source) {
    std::vector<Image> regions(result.subregions());
    for (Image& region : regions) region = Image(2 * radius + 1, 2 * radius + 1, 0.0F);
    sample_field(
        field, line_direction(bank, source), radius, stride,
        [&](cv::Point cell, bool ahead, const ExtensionField::Sample& sample) {
          int index = field.kind == FieldKind::kBipole && ahead ? 1 : 0;
          if (field.kind == FieldKind::kBroad) {
            index = (source + count + cvRound(sample.direction * orientations_per_radian)) % count;
          }
          if (sample.strength < kLeastStrength) return;
          regions[index](cell.y + radius, cell.x + radius) +=
              static_cast<float>(weight * sample.strength);
        });
    for (int i = 0; i < std::ssize(regions); ++i) add_stretches(regions[i], source, i, result);
  }
  return result;
}

Image spectrum(const Image& plane, cv::Size padded) {
  stop_if_cancelled();
  Image result(padded, 0.0F);
  plane.copyTo(result(cv::Rect({}, plane.size())));
  cv::dft(result, result, 0, plane.rows);
  return result;
}

Image product(const Image& a, const Image& b) {
  stop_if_cancelled();
  Image result;
  cv::mulSpectrums(a, b, result, 0);
  return result;
}

Image plane_of(const Image& spectrum, cv::Size size) {
  Image result;
  cv::dft(spectrum, result, cv::DFT_INVERSE | cv::DFT_SCALE | cv::DFT_REAL_OUTPUT, size.height);
  // Rounding leaves tiny negative values where nothing arrives.
  return cv::max(result(cv::Rect({}, size)), 0);
}

}  // namespace

double ExtensionField::extent() const { return kExtent * reach; }

std::optional<ExtensionField::Sample> ExtensionField::at(PixelPoint offset) const {
  // Half the turn that the circle makes on its way there, and the most that it may.
  const double limit = (kind == FieldKind::kBroad ? kBroadLimit : kNarrowLimit) / 2;
  const double distance = length(offset);
  if (kind == FieldKind::kNone || distance > extent() || offset.x == 0 ||
      std::abs(offset.y) > std::abs(offset.x)) {
    return std::nullopt;
  }
  const double angle = std::atan(offset.y / offset.x);
  if (std::abs(angle) > limit) return std::nullopt;
  const double sine = std::abs(offset.y) / distance;
  const double arc = sine > 0 ? distance * std::abs(angle) / sine : distance;
  const double curvature = 2 * sine / distance;
  return Sample{std::exp(-std::pow(arc / reach, 2) - std::pow(curvature * radius, 2)), 2 * angle};
}

PixelPoint line_direction(const Bank& bank, int orientation) {
  const PixelPoint k = bank.wave_vector(orientation);
  return 1 / length(k) * PixelPoint{-k.y, k.x};
}

int Connections::subregions() const {
  return kind == FieldKind::kBroad ? orientations : (kind == FieldKind::kBipole ? 2 : 1);
}

std::shared_ptr<const Connections> Connections::of(const ExtensionField& field, const Bank& bank,
                                                   cv::Size size, int stride) {
  const int radius = static_cast<int>(
      std::min<double>(std::ceil(field.extent() / stride), std::max(size.width, size.height) - 1));
  const std::tuple key(field, bank.orientations, bank.clockwise, radius, stride);
  static std::mutex mutex;
  static std::deque<
      std::pair<std::remove_const_t<decltype(key)>, std::shared_ptr<const Connections>>>
      recent;
  const std::scoped_lock lock(mutex);
  for (const auto& [kept_key, kept] : recent) {
    if (kept_key == key) return kept;
  }
  auto made = std::make_shared<const Connections>(connect(field, bank, radius, stride));
  if (made->weights.size() <= kMostWeightsKept) recent.emplace_back(key, made);
  if (recent.size() > kConnectionsKept) recent.pop_front();
  return made;
}

void Connections::excitation_at(cv::Point cell, std::span<const float> values, cv::Size size,
                                std::span<float> out) const {
  const std::ptrdiff_t channels = std::ssize(out);
  std::ranges::fill(out, 0.0F);
  std::vector<float> other_lobe(kind == FieldKind::kBipole ? channels : 0);
  for (const Stretch& stretch : stretches) {
    // The cells that give through this stretch run leftwards from here.
    const cv::Point from = cell - stretch.offset;
    if (from.y < 0 || from.y >= size.height) continue;
    const int begin = std::max(0, from.x - size.width + 1);
    const int end = std::min(stretch.length, from.x + 1);
    const std::ptrdiff_t start =
        (std::ptrdiff_t{from.y} * size.width + from.x) * channels + stretch.source;
    float* sums =
        kind == FieldKind::kBipole && stretch.subregion == 1 ? other_lobe.data() : out.data();
    sums += kind == FieldKind::kBroad ? stretch.subregion : stretch.source;
    for (std::ptrdiff_t scale = 0; scale < channels; scale += orientations) {
      float sum = 0;
      for (int i = begin; i < end; ++i) {
        sum += weights[stretch.first + i] * values[start + scale - i * channels];
      }
      sums[scale] += sum;
    }
  }
  for (std::size_t j = 0; j < other_lobe.size(); ++j) out[j] = 2 * std::min(out[j], other_lobe[j]);
}

Extension::Extension(const ExtensionField& field, const Bank& bank, cv::Size size, int stride)
    : kind_(field.kind), subregions_(bank.orientations) {
  const std::shared_ptr<const Connections> connections = Connections::of(field, bank, size, stride);
  const int radius = connections->radius;
  padded_ = {cv::getOptimalDFTSize(std::max(size.width, radius + 1) + radius),
             cv::getOptimalDFTSize(std::max(size.height, radius + 1) + radius)};
  for (std::vector<Image>& regions : subregions_) {
    stop_if_cancelled();
    for (int i = 0; i < connections->subregions(); ++i) regions.emplace_back(padded_, 0.0F);
  }
  for (const Connections::Stretch& stretch : connections->stretches) {
    float* row = subregions_[stretch.source][stretch.subregion]
                            [(stretch.offset.y + padded_.height) % padded_.height];
    for (int i = 0; i < stretch.length; ++i) {
      row[(stretch.offset.x + i + padded_.width) % padded_.width] =
          connections->weights[stretch.first + i];
    }
  }
  for (std::vector<Image>& regions : subregions_) {
    for (Image& region : regions) {
      stop_if_cancelled();
      cv::dft(region, region);
    }
  }
}

std::vector<Image> Extension::excitation(std::span<const Image> planes) const {
  const cv::Size size = planes.front().size();
  std::vector<Image> spectra;
  for (const Image& plane : planes) spectra.push_back(spectrum(plane, padded_));

  std::vector<Image> result;
  for (std::size_t target = 0; target < planes.size(); ++target) {
    const auto through = [&](int region) {
      return plane_of(product(spectra[target], subregions_[target][region]), size);
    };
    if (kind_ == FieldKind::kBroad) {
      Image sum(padded_, 0.0F);
      for (std::size_t source = 0; source < planes.size(); ++source) {
        sum += product(spectra[source], subregions_[source][target]);
      }
      result.push_back(plane_of(sum, size));
    } else if (kind_ == FieldKind::kBipole) {
      result.emplace_back(2 * cv::min(through(0), through(1)));
    } else {
      result.push_back(through(0));
    }
  }
  return result;
}

}  // namespace jetmatch
