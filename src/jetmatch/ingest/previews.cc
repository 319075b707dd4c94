#include "jetmatch/ingest/previews.h"

#include "jetmatch/base/run.h"
#include "jetmatch/ingest/pyramids.h"
#include "jetmatch/io/display.h"

namespace jetmatch {
namespace {

constexpr int kLongestSide = 1024;

cv::Rect area_of(const Section& section, Preview::Of kind) {
  return kind == Preview::Of::kSlide ? cv::Rect({}, section.file_size) : section.frame();
}

}  // namespace

Previews::Key Previews::key_of(const Section& section, Preview::Of kind) {
  const cv::Rect area = area_of(section, kind);
  return {section.source.name, area.x, area.y, area.width, area.height};
}

void Previews::add(const Section& section, Preview::Of kind, const Channels& channels) {
  add(section, kind, encode_jpeg(for_display(channels), 80));
}

void Previews::add(const Section& section, Preview::Of kind, std::string jpeg) {
  const Spool::Entry entry = spool_.add({1, static_cast<int>(jpeg.size()), CV_8U, jpeg.data()});
  const std::scoped_lock lock(mutex_);
  entries_[key_of(section, kind)] = entry;
}

std::optional<Spool::Entry> Previews::find(const Key& key) {
  const std::scoped_lock lock(mutex_);
  const auto found = entries_.find(key);
  return found == entries_.end() ? std::nullopt : std::optional(found->second);
}

Preview Previews::get(const Section& section, Preview::Of kind) {
  if (section.box.empty() ||
      (kind == Preview::Of::kSlide && (section.part > 1 || section.parts == 1)))
    return {};
  const Key key = key_of(section, kind);
  if (!find(key) && failure_of([&] {
        add(section, kind, shown_of(section, area_of(section, kind), kLongestSide));
      })) {
    return {};
  }
  const cv::Mat bytes = spool_.read(find(key).value());
  std::string jpeg(bytes.ptr<char>(), bytes.total());
  const cv::Size size = size_of_jpeg(jpeg);
  return {std::move(jpeg), size};
}

}  // namespace jetmatch
