#include "jetmatch/io/shared_reader.h"

namespace jetmatch {

SharedReader::SharedReader(const ImageSource& source) : source_(source) {
  idle_.push_back(std::make_unique<BoxReader>(source));
  info_ = idle_[0]->info();
  tiled_ = idle_[0]->is_tiled();
}

cv::Mat SharedReader::read(const cv::Rect& box, std::optional<int> channel) {
  const auto from = [&](BoxReader& reader) {
    return channel ? reader.read(box, *channel) : reader.read(box);
  };
  std::unique_lock lock(mutex_);
  if (!tiled_) return from(*idle_[0]);
  std::unique_ptr<BoxReader> reader;
  if (!idle_.empty()) {
    reader = std::move(idle_.back());
    idle_.pop_back();
  }
  lock.unlock();
  if (!reader) reader = std::make_unique<BoxReader>(source_);
  cv::Mat pixels = from(*reader);
  lock.lock();
  idle_.push_back(std::move(reader));
  return pixels;
}

}  // namespace jetmatch
