#include "jetmatch/report/shape_pictures.h"

#include <fmt/core.h>

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "jetmatch/io/text.h"

namespace jetmatch {
namespace {

const cv::Vec3b kPaper(255, 255, 255);
const cv::Vec3b kNoValue(10, 20, 70);
const cv::Scalar kLatticeColour(230, 60, 20);
// In pixels.
constexpr int kGap = 6;
constexpr int kLineHeight = 16;
constexpr int kHeatMapSide = 640;
constexpr int kColourBarWidth = 18;
// Longer names lose their start, which they tend to share.
constexpr std::size_t kLongestLabel = 28;
constexpr double kFontScale = 0.42;

int text_width(const std::string& text) {
  return cv::getTextSize(text, cv::FONT_HERSHEY_SIMPLEX, kFontScale, 1, nullptr).width;
}

// `left_middle` is the start of the text, half-way up its letters.
void write(Figure picture, const std::string& text, cv::Point left_middle) {
  cv::putText(picture, text, left_middle + cv::Point(0, kLineHeight / 4), cv::FONT_HERSHEY_SIMPLEX,
              kFontScale, cv::Scalar::all(0), 1, cv::LINE_AA);
}

template <class Pixels>
Pixels scaled(const Pixels& pixels, int longest_side) {
  const double factor = 1.0 * longest_side / std::max(pixels.cols, pixels.rows);
  Pixels result;
  cv::resize(
      pixels, result,
      {std::max(1, cvRound(pixels.cols * factor)), std::max(1, cvRound(pixels.rows * factor))}, 0,
      0, factor < 1 ? cv::INTER_AREA : cv::INTER_NEAREST_EXACT);
  return result;
}

// 0 at `first` and 255 at `last`.
cv::Mat1b levels(const Image& image, double first, double last) {
  const double scale = last != first ? 255 / (last - first) : 0;
  cv::Mat1b result;
  image.convertTo(result, CV_8U, scale, last != first ? -first * scale : 128);
  return result;
}

Figure coloured(const cv::Mat1b& values) {
  Figure result;
  cv::applyColorMap(values, result, cv::COLORMAP_VIRIDIS);
  cv::cvtColor(result, result, cv::COLOR_BGR2RGB);
  return result;
}

// As many of the names as fit down a strip `height` high, flush right or left.
Figure label_strip(std::span<const std::string> names, int height, bool flush_right) {
  const double row_height = 1.0 * height / static_cast<double>(names.size());
  const auto every = static_cast<std::size_t>(std::ceil(kLineHeight / row_height));
  std::vector<std::string> labels;
  int width = 0;
  for (std::size_t i = every / 2; i < names.size(); i += every) {
    std::string label = to_ascii(names[i]);
    if (label.size() > kLongestLabel) label.replace(0, label.size() - kLongestLabel + 2, "..");
    width = std::max(width, text_width(label));
    labels.push_back(label);
  }
  Figure strip(height, width + 2 * kGap, kPaper);
  for (std::size_t i = 0; i < labels.size(); ++i) {
    const std::size_t row = every / 2 + i * every;
    write(strip, labels[i],
          {kGap + (flush_right ? width - text_width(labels[i]) : 0),
           cvRound((static_cast<double>(row) + 0.5) * row_height)});
  }
  return strip;
}

void paste(const Figure& part, Figure whole, cv::Point corner) {
  part.copyTo(whole(cv::Rect(corner, part.size())));
}

}  // namespace

Figure grey_picture(const Image& image, double low, double high) {
  Figure result;
  cv::cvtColor(levels(image, low, high), result, cv::COLOR_GRAY2RGB);
  for (int y = 0; y < image.rows; ++y) {
    for (int x = 0; x < image.cols; ++x) {
      if (std::isnan(image(y, x))) result(y, x) = kNoValue;
    }
  }
  return result;
}

Figure grey_picture(const Image& image) {
  double low = 0;
  double high = 0;
  cv::minMaxLoc(image, &low, &high);
  return grey_picture(image, low, high);
}

Figure contact_sheet(const std::vector<std::vector<Tile>>& rows, int tile_side) {
  const cv::Size pitch(tile_side + kGap, tile_side + kLineHeight + kGap);
  const auto columns = std::ranges::max_element(rows, {}, &std::vector<Tile>::size)->size();
  Figure sheet(static_cast<int>(rows.size()) * pitch.height + kGap,
               static_cast<int>(columns) * pitch.width + kGap, kPaper);
  cv::Point corner(kGap, kGap);
  for (const std::vector<Tile>& row : rows) {
    for (const Tile& tile : row) {
      write(sheet(cv::Rect(corner, cv::Size(tile_side, kLineHeight))), to_ascii(tile.caption),
            {0, kLineHeight / 2 - 1});
      if (!tile.picture.empty()) {
        paste(scaled(tile.picture, tile_side), sheet, corner + cv::Point(0, kLineHeight));
      }
      corner.x += pitch.width;
    }
    corner = {kGap, corner.y + pitch.height};
  }
  return sheet;
}

Figure lattice_picture(const Image& image, const Lattice& lattice,
                       std::span<const PixelPoint> nodes, int side) {
  // Fractional bits of the coordinates that OpenCV draws with.
  constexpr int kShift = 4;
  Figure picture = scaled(grey_picture(image), side);
  const double factor = 1.0 * side / std::max(image.cols, image.rows);
  const auto at = [&](int node) {
    const PixelPoint p = factor * (nodes[node] + PixelPoint{0.5, 0.5}) - PixelPoint{0.5, 0.5};
    return cv::Point(cvRound(p.x * (1 << kShift)), cvRound(p.y * (1 << kShift)));
  };
  for (int node = 0; node < lattice.size(); ++node) {
    const auto join = [&](int other) {
      cv::line(picture, at(node), at(other), kLatticeColour, 1, cv::LINE_AA, kShift);
    };
    if (node % lattice.columns > 0) join(node - 1);
    if (node >= lattice.columns) join(node - lattice.columns);
    cv::circle(picture, at(node), 2 << kShift, kLatticeColour, cv::FILLED, cv::LINE_AA, kShift);
  }
  return picture;
}

Figure heat_map(const cv::Mat1f& scores, std::span<const std::string> names,
                const std::string& title, bool larger_is_more_alike) {
  Mask off_diagonal(scores.size(), 255);
  // With two images or fewer, the rest has no range of its own.
  if (scores.rows > 2) off_diagonal.diag().setTo(0);
  double least_alike = 0;
  double most_alike = 0;
  cv::minMaxLoc(scores, &least_alike, &most_alike, nullptr, nullptr, off_diagonal);
  if (!larger_is_more_alike) std::swap(least_alike, most_alike);

  const int side = kHeatMapSide;
  const Figure left = label_strip(names, side, true);
  Figure top;
  cv::rotate(label_strip(names, side, false), top, cv::ROTATE_90_COUNTERCLOCKWISE);
  const std::string most = fmt::format("{:.4g} most alike", most_alike);
  const std::string least = fmt::format("{:.4g} least alike", least_alike);
  const cv::Point corner(left.cols, 2 * kLineHeight + top.rows);
  const cv::Point bar = corner + cv::Point(side + 2 * kGap, 0);
  const int legend_x = bar.x + kColourBarWidth + kGap;

  Figure picture(corner.y + side + kGap,
                 legend_x + std::max(text_width(most), text_width(least)) + kGap, kPaper);
  write(picture, title, {corner.x, kLineHeight});
  paste(left, picture, {0, corner.y});
  paste(top, picture, {corner.x, corner.y - top.rows});
  paste(coloured(scaled(levels(scores, least_alike, most_alike), side)), picture, corner);
  Image ramp(side, kColourBarWidth);
  for (int y = 0; y < side; ++y) ramp.row(y).setTo(y);
  paste(coloured(levels(ramp, side - 1, 0)), picture, bar);
  write(picture, most, {legend_x, bar.y + kLineHeight / 2});
  write(picture, least, {legend_x, bar.y + side - kLineHeight / 2});
  return picture;
}

}  // namespace jetmatch
