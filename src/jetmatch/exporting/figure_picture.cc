#include "jetmatch/exporting/figure_picture.h"

#include <fmt/core.h>

#include <cmath>
#include <opencv2/core.hpp>

#include "jetmatch/ingest/pyramids.h"
#include "jetmatch/io/display.h"

namespace jetmatch {
namespace {

// 300 dpi, which journals ask for.
constexpr double kPixelsPerMm = 11.82;
constexpr int kJpegQuality = 92;
constexpr std::array<Rgb, 5> kTints{
    {{150, 150, 150}, {0, 255, 0}, {255, 0, 255}, {0, 255, 255}, {255, 255, 0}}};

// The median of the outermost pixels.
float edge_of(const Image& image) {
  Mask edge(image.size(), 255);
  if (std::min(image.rows, image.cols) > 2)
    edge(cv::Rect(1, 1, image.cols - 2, image.rows - 2)) = 0;
  return quantile(image, 0.5, edge);
}

cv::Mat tinted(const StainedImage& image, std::span<const std::string> channels,
               const cv::Rect& box, int side, FigurePicture& picture) {
  if (channels.size() > kTints.size())
    throw std::invalid_argument(fmt::format("a figure shows {} channels at most", kTints.size()));
  std::vector<cv::Mat> colours(3);
  for (std::size_t c = 0; c < channels.size(); ++c) {
    // Only a lone channel can stay dark on bright.
    const Signal signal =
        image.stain(channels[c], channels.size() > 1 && image.looks_bright(channels[c]));
    const Image values = signal.pixels.shrunk(box, side);
    const auto [low, high] = c == 0 ? display_range({{.full_scale = signal.full_scale}, {values}})
                                    : signal_range(values);
    const Rgb tint = channels.size() == 1 ? kWhite : kTints[c];
    const Image share(cv::min(cv::max((values - low) / (high - low), 0), 1));
    for (std::size_t i = 0; i < colours.size(); ++i) {
      if (c == 0) colours[i] = cv::Mat1b::zeros(values.size());
      cv::addWeighted(colours[i], 1, share, tint[i], 0, colours[i], CV_8U);
    }
    picture.key.emplace_back(signal.channel.empty() ? "channel " + channels[c] : signal.channel,
                             kTints[c]);
  }
  image.close();
  cv::Mat bytes;
  cv::merge(colours, bytes);
  return bytes;
}

}  // namespace

FigurePicture figure_picture(const Section& section, const StainedImage& image,
                             std::span<const std::string> channels, const Affine2& to_mm,
                             cv::Size2d size_mm) {
  const cv::Rect box =
      cv::Rect(mapped_box({{}, size_mm}, to_mm.inverse())) & cv::Rect({}, image.image().size);
  const double pixel_mm = std::sqrt(std::abs(to_mm.determinant()));
  const int side = cvCeil(std::max(box.width, box.height) * pixel_mm * kPixelsPerMm);
  FigurePicture picture;
  Section scan = section;
  scan.source = image.image().source;
  std::vector<cv::Mat> colours;
  cv::split(channels.empty() ? for_display(shown_of(scan, box, side))
                             : tinted(image, channels, box, side, picture),
            colours);

  const cv::Size size(cvCeil(size_mm.width * kPixelsPerMm), cvCeil(size_mm.height * kPixelsPerMm));
  const Affine2 to_read =
      Affine2::scaling(1.0 * colours[0].cols / box.width, 1.0 * colours[0].rows / box.height) *
      Affine2::translation({-1.0 * box.x, -1.0 * box.y}) * to_mm.inverse() *
      Affine2::scaling(size_mm.width / size.width, size_mm.height / size.height);
  double ground = 0;
  for (cv::Mat& colour : colours) {
    const Image values = colour;
    const float edge = edge_of(values);
    warped(values, to_read, size, edge).convertTo(colour, CV_8U);
    ground += edge / static_cast<double>(colours.size());
  }
  cv::Mat bytes;
  cv::merge(colours, bytes);
  picture.jpeg = encode_jpeg(bytes, kJpegQuality);
  picture.is_bright = ground > 128;
  return picture;
}

}  // namespace jetmatch
