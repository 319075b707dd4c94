#include "jetmatch/io/decode/open.h"

namespace jetmatch::decode {

cv::Rect Turn::stored(cv::Rect box, cv::Size picture) const {
  if (box.empty() || (box & cv::Rect({}, picture)) != box) {
    throw std::runtime_error("the box to read reaches outside it");
  }
  if (flip_x) box.x = picture.width - box.br().x;
  if (flip_y) box.y = picture.height - box.br().y;
  return transpose ? cv::Rect(box.y, box.x, box.height, box.width) : box;
}

void Turn::apply(cv::Mat& image) const {
  if (transpose) image = cv::Mat(image.t());
  if (flip_x) cv::flip(image, image, 1);
  if (flip_y) cv::flip(image, image, 0);
}

Layout layout_of(const ImageSource& source) {
  Layout layout = source.pixels.empty() ? layout_of_file(source.path, source.selection)
                                        : layout_of_pixels(source.pixels);
  const cv::Size size = layout.info.size;
  if (std::max(size.width, size.height) > kMaxImageSide ||
      1.0 * size.width * size.height > kMaxImagePixels) {
    throw std::runtime_error(fmt::format(
        "it has {} x {} pixels; the limits are {} on a side and {:.0f} gigapixels. Export it at a "
        "lower resolution",
        size.width, size.height, kMaxImageSide, kMaxImagePixels / 1e9));
  }
  if (layout.info.channels.size() > kMaxChannels) {
    throw std::runtime_error(fmt::format(
        "it has more than the limit of {} channels. Export only those you need", kMaxChannels));
  }
  const Turn turn(layout.orientation);
  layout.info.size = turn(size);
  if (ImageInfo& info = layout.info; turn.transpose && info.pixel_size_um) {
    *info.pixel_size_um *= info.pixel_aspect;
    info.pixel_aspect = 1 / info.pixel_aspect;
  }
  return layout;
}

}  // namespace jetmatch::decode
