#include <opencv2/core.hpp>
#include <stdexcept>

#include "jetmatch/io/decode/vips_raster.h"

namespace jetmatch {
namespace {

template <class Save>
std::string encode(const cv::Mat& pixels, const Save& save) {
  const bool deep = pixels.depth() == CV_16U;
  if (pixels.empty() || pixels.channels() > 4 || (!deep && pixels.depth() != CV_8U)) {
    throw std::invalid_argument("a picture must have 1 to 4 channels of 8 or 16 bits");
  }
  start_vips();
  const cv::Mat packed = pixels.isContinuous() ? pixels : pixels.clone();
  const decode::VipsHandle image(vips_image_new_from_memory(
      packed.data, packed.total() * packed.elemSize(), packed.cols, packed.rows, packed.channels(),
      deep ? VIPS_FORMAT_USHORT : VIPS_FORMAT_UCHAR));
  if (packed.channels() < 3) {
    image->Type = deep ? VIPS_INTERPRETATION_GREY16 : VIPS_INTERPRETATION_B_W;
  } else {
    image->Type = deep ? VIPS_INTERPRETATION_RGB16 : VIPS_INTERPRETATION_sRGB;
  }
  void* bytes = nullptr;
  std::size_t length = 0;
  if (save(image.get(), &bytes, &length) != 0) {
    throw std::runtime_error(std::string("a picture could not be encoded: ") + vips_error_buffer());
  }
  const std::unique_ptr<void, decltype(&g_free)> owned(bytes, g_free);
  return {static_cast<const char*>(bytes), length};
}

[[noreturn]] void refuse_jpeg() {
  throw std::runtime_error(std::string("a picture could not be decoded: ") + vips_error_buffer());
}

// Only the header is read, and `bytes` must outlive the result.
decode::VipsHandle opened_jpeg(const std::string& bytes) {
  start_vips();
  VipsImage* loaded = nullptr;
  const int failed =
      vips_jpegload_buffer(const_cast<char*>(bytes.data()), bytes.size(), &loaded, nullptr);
  decode::VipsHandle image(loaded);
  if (failed != 0) refuse_jpeg();
  return image;
}

}  // namespace

std::string encode_png(const cv::Mat& pixels) {
  // Three times as fast as the usual 6, for files about a tenth larger.
  constexpr int kCompression = 3;
  return encode(pixels, [&](VipsImage* image, void** bytes, std::size_t* length) {
    return vips_pngsave_buffer(image, bytes, length, "compression", kCompression, "strip", TRUE,
                               nullptr);
  });
}

std::string encode_jpeg(const cv::Mat& pixels, int quality) {
  return encode(pixels, [&](VipsImage* image, void** bytes, std::size_t* length) {
    return vips_jpegsave_buffer(image, bytes, length, "Q", quality, "strip", TRUE, nullptr);
  });
}

cv::Mat decode_jpeg(std::string bytes) {
  const decode::VipsHandle image = opened_jpeg(bytes);
  if (vips_image_wio_input(image.get()) != 0) refuse_jpeg();
  return cv::Mat(image->Ysize, image->Xsize, CV_8UC(image->Bands), image->data).clone();
}

cv::Size size_of_jpeg(const std::string& bytes) {
  const decode::VipsHandle image = opened_jpeg(bytes);
  return {image->Xsize, image->Ysize};
}

}  // namespace jetmatch
