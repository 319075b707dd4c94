#include "jetmatch/ingest/preview_spool.h"

#include <unistd.h>

#include <stdexcept>

#include "jetmatch/io/display.h"

namespace jetmatch {

PreviewSpool::PreviewSpool() : file_(std::tmpfile(), std::fclose) {}

void PreviewSpool::add(std::size_t key, Preview::Of kind, const Channels& channels) {
  const cv::Mat picture = for_display(channels);
  std::string jpeg = encode_jpeg(picture, 80);
  const std::scoped_lock lock(mutex_);
  Entry& entry = entries_[{key, kind}] = {end_, jpeg.size(), picture.size()};
  if (file_ && pwrite(fileno(file_.get()), jpeg.data(), jpeg.size(), end_) == std::ssize(jpeg)) {
    end_ += std::ssize(jpeg);
  } else {
    entry.kept = std::move(jpeg);
  }
}

Preview PreviewSpool::get(std::size_t key, Preview::Of kind) const {
  const std::scoped_lock lock(mutex_);
  const auto found = entries_.find({key, kind});
  if (found == entries_.end()) return {};
  const Entry& entry = found->second;
  if (!entry.kept.empty()) return {entry.kept, entry.size};
  std::string jpeg(entry.length, '\0');
  if (pread(fileno(file_.get()), jpeg.data(), jpeg.size(), entry.offset) != std::ssize(jpeg)) {
    throw std::runtime_error("cannot read a picture back from the temporary folder.");
  }
  return {std::move(jpeg), entry.size};
}

}  // namespace jetmatch
