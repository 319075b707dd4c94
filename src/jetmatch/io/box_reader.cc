#include "jetmatch/io/box_reader.h"

#include "jetmatch/io/decode/open.h"

namespace jetmatch {
namespace {

// The last of `bands` is opacity, and is taken off.
void flatten(std::vector<cv::Mat>& bands, const ImageInfo& info) {
  cv::Mat opacity;
  bands.back().convertTo(opacity, CV_32F, 1 / info.full_scale);
  bands.pop_back();
  const double backdrop = info.colour && info.full_scale == UINT8_MAX ? UINT8_MAX : 0;
  for (cv::Mat& band : bands) {
    cv::Mat values;
    band.convertTo(values, CV_32F, 1, -backdrop);
    cv::Mat(values.mul(opacity)).convertTo(band, band.depth(), 1, backdrop);
  }
}

}  // namespace

struct BoxReader::State {
  ImageSource source;
  decode::Layout layout;
  // Each is opened when it is first needed.
  std::vector<std::unique_ptr<decode::Raster>> planes;

  std::vector<cv::Mat> bands_of(int plane, const cv::Rect& box) {
    if (!planes.at(plane)) planes[plane] = layout.levels[0].open(plane, decode::Access::kAnyOrder);
    const decode::Turn turn(layout.orientation);
    std::vector<cv::Mat> bands;
    cv::split(planes[plane]->strip(turn.stored(box, layout.info.size)), bands);
    if (layout.alpha) flatten(bands, layout.info);
    if (layout.painted) bands = {cv::max(cv::max(bands.at(0), bands.at(1)), bands.at(2))};
    for (cv::Mat& band : bands) turn.apply(band);
    return bands;
  }
};

BoxReader::BoxReader(const ImageSource& source) : state_(std::make_unique<State>(State{source})) {
  state_->layout = decode::naming(source, [&] { return decode::layout_of(source); });
  state_->planes.resize(info().channels.size() / state_->layout.bands);
}

BoxReader::BoxReader(BoxReader&&) noexcept = default;
BoxReader::~BoxReader() = default;

const ImageInfo& BoxReader::info() const { return state_->layout.info; }

bool BoxReader::is_tiled() const { return state_->layout.tiled; }

cv::Mat BoxReader::read(const cv::Rect& box) {
  return decode::naming(state_->source, [&] {
    std::vector<cv::Mat> channels;
    for (int plane = 0; plane < std::ssize(state_->planes); ++plane) {
      for (const cv::Mat& band : state_->bands_of(plane, box)) channels.push_back(band);
    }
    if (channels.size() == 1) return channels[0];
    cv::Mat pixels;
    cv::merge(channels, pixels);
    return pixels;
  });
}

cv::Mat BoxReader::read(const cv::Rect& box, int channel) {
  const int bands = state_->layout.bands;
  return decode::naming(state_->source, [&] {
    return cv::Mat(state_->bands_of(channel / bands, box).at(channel % bands));
  });
}

}  // namespace jetmatch
