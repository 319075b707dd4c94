#include "jetmatch/ingest/preview_spool.h"

#include "jetmatch/io/display.h"

namespace jetmatch {

void PreviewSpool::add(std::size_t key, Preview::Of kind, const Channels& channels) {
  const cv::Mat picture = for_display(channels);
  std::string jpeg = encode_jpeg(picture, 80);
  const Entry entry{spool_.add({1, static_cast<int>(jpeg.size()), CV_8U, jpeg.data()}),
                    picture.size()};
  const std::scoped_lock lock(mutex_);
  entries_[{key, kind}] = entry;
}

Preview PreviewSpool::get(std::size_t key, Preview::Of kind) const {
  const std::scoped_lock lock(mutex_);
  const auto found = entries_.find({key, kind});
  if (found == entries_.end()) return {};
  const cv::Mat jpeg = spool_.read(found->second.jpeg);
  return {{jpeg.ptr<char>(), jpeg.total()}, found->second.size};
}

}  // namespace jetmatch
