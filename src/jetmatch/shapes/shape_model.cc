#include "jetmatch/shapes/shape_model.h"

#include <fmt/format.h>

#include <cmath>
#include <stdexcept>

namespace jetmatch {
namespace {

// An inset picture's lattice still spans this part of the side, so that it cannot overlook much of
// a picture of other proportions.
constexpr double kLeastSeen = 0.75;

cv::Rect centred(cv::Size size, int side) {
  return {{(side - size.width) / 2, (side - size.height) / 2}, size};
}

// The first node and the spacing along one axis.
std::pair<double, double> lattice_axis(const ShapeModel& model, int side) {
  const int gaps = model.grid - 1;
  int spacing = model.grid_spacing;
  if (spacing == 0) {
    // Each node in the middle of its share of the image, and on a cell if that costs little.
    spacing = std::max(1, side / model.grid);
    if (spacing >= 3 * model.sampling) spacing -= spacing % model.sampling;
  }
  const int first = model.grid_first >= 0 ? model.grid_first : (side - gaps * spacing) / 2;
  if (first < 0 || first + gaps * spacing >= side) {
    throw std::invalid_argument(fmt::format(
        "--grid is {}: that many nodes {} px apart{} do not fit in {} px. Change "
        "--grid, --grid-spacing, --grid-first or --size.",
        model.grid, spacing, first > 0 ? fmt::format(" from pixel {}", first) : "", side));
  }
  return {first, spacing};
}

}  // namespace

Words words(Preset) {
  return {"default", "okada", "kalocsai", "biederman", "bob", "kalocsai-paper"};
}
Words words(Framing) { return {"stretch", "pad", "inset"}; }
Words words(Grey) { return {"luminance", "mean"}; }
Words words(Turn) { return {"clockwise", "anticlockwise"}; }
Words words(Border) { return {"pad", "wrap"}; }
Words words(Cells) { return {"complex", "simple", "cosine"}; }
Words words(FieldKind) { return {"none", "narrow", "broad", "bipole"}; }
Words words(Match) { return {"elastic", "rigid", "fixed"}; }
Words words(Strain) { return {"vector", "length"}; }
Words words(Effort) { return {"thorough", "quick"}; }
Words words(BlankNodes) { return {"ignore", "agree"}; }
Words words(Metric) {
  return {"cosine",    "euclidean",  "canberra",           "abs-phase",
          "disparity", "phase-diff", "phase-diff-canberra"};
}

std::string to_text(const ParameterValue& value) {
  return std::visit([](const auto& held) { return fmt::format("{}", held); }, value);
}

Bank ShapeModel::bank() const {
  return {scales, orientations, sigma, k_max, k_step, gain, turn == Turn::kClockwise};
}

int ShapeModel::channels() const {
  return (scales * (cells == Cells::kSimple ? 2 : 1) + (vertices > 0 ? 2 : 0)) * orientations;
}

bool ShapeModel::has_grouping() const {
  return field != FieldKind::kNone || end_stopping > 0 || inhibition > 0 || vertices > 0;
}

bool ShapeModel::needs_phases() const {
  return metric != Metric::kCosine && metric != Metric::kEuclidean && metric != Metric::kCanberra;
}

Lattice ShapeModel::lattice(cv::Size image_size) const {
  const auto [left, dx] = lattice_axis(*this, image_size.width);
  const auto [top, dy] = lattice_axis(*this, image_size.height);
  return {{left, top}, {dx, dy}, grid, grid};
}

cv::Rect ShapeModel::content(cv::Size original_size) const {
  if (size == 0) return {{}, original_size};
  const double longest = std::max(original_size.width, original_size.height);
  const auto side = [&](int own) {
    return fit == Framing::kStretch ? size : std::max(1, cvRound(own / longest * size));
  };
  return centred({side(original_size.width), side(original_size.height)}, size);
}

cv::Rect ShapeModel::seen(cv::Size original_size) const {
  const cv::Rect picture = content(original_size);
  if (size == 0) return picture;
  // A lattice that the user has laid out refers to the whole square.
  const bool inset = fit == Framing::kInset && grid_spacing == 0 && grid_first < 0;
  const int least = inset ? std::max(grid, cvRound(kLeastSeen * size)) : size;
  return centred({std::max(picture.width, least), std::max(picture.height, least)}, size);
}

Lattice ShapeModel::lattice(cv::Rect part) const {
  Lattice result = lattice(part.size());
  result.first = result.first + PixelPoint{1.0 * part.x, 1.0 * part.y};
  return result;
}

void ShapeModel::check() const {
  bank().check();
  for_each_parameter(
      []<class T>(const Parameter& parameter, T value) {
        if constexpr (!std::is_enum_v<T>) {
          if (!(value >= parameter.least && value <= parameter.most)) {
            throw std::invalid_argument(fmt::format("--{} is {}; it must be from {} to {}.",
                                                    parameter.name, value, parameter.least,
                                                    parameter.most));
          }
        }
      },
      *this);
  const double widest_envelope = sigma / k_max / std::pow(k_step, scales - 1);
  if (widest_envelope > kMaxShapeSide / 8.0) {
    throw std::invalid_argument(fmt::format(
        "--sigma, --k-max, --k-step and --scales give a kernel with a standard deviation of {:.3g} "
        "px; the limit is {}.",
        widest_envelope, kMaxShapeSide / 8));
  }
  if (cells == Cells::kSimple && has_grouping()) {
    throw std::invalid_argument(
        "--cells is simple, whose values have signs; --field, --end-stopping, --inhibition and "
        "--vertices need complex or cosine cells.");
  }
  if (searches_poses() && (cells == Cells::kSimple || needs_phases())) {
    throw std::invalid_argument(
        "--rotation-range and --scale-range turn and scale jets that have no phases. They cannot "
        "be used with --cells simple or a --metric of phase.");
  }
  if (size > 0) static_cast<void>(lattice(cv::Size(size, size)));
}

ShapeModel changed(ShapeModel base, const ModelOptions& options) {
  for_each_parameter(
      [](const Parameter&, auto& value, const auto& wanted) { value = wanted.value_or(value); },
      base, options);
  base.check();
  return base;
}

}  // namespace jetmatch
