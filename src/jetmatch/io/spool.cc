#include "jetmatch/io/spool.h"

#include <fmt/core.h>

#include <cerrno>
#include <system_error>

#include "jetmatch/base/platform.h"

namespace jetmatch {

Spool::Spool(WithoutDisk without_disk) : without_disk_(without_disk) {
  std::error_code unusable;
  folder_ = without_disk == WithoutDisk::kFail ? std::filesystem::temp_directory_path()
                                               : std::filesystem::temp_directory_path(unusable);
  file_ = unusable ? -1 : platform::open_nameless_file(folder_);
  if (file_ < 0 && without_disk == WithoutDisk::kFail) fail();
}

Spool::~Spool() { platform::release(file_); }

void Spool::fail() const {
  throw std::system_error(
      errno, std::generic_category(),
      fmt::format("cannot write a temporary file in {} (TMPDIR chooses another folder)",
                  folder_.string()));
}

Spool::Entry Spool::add(const cv::Mat& pixels) {
  const cv::Mat packed = pixels.isContinuous() ? pixels : pixels.clone();
  const std::size_t bytes = packed.total() * packed.elemSize();
  Entry entry{end_.fetch_add(static_cast<std::int64_t>(bytes)), packed.size(), packed.type()};
  if (platform::write_at(file_, entry.offset, packed.data, bytes)) return entry;
  if (without_disk_ == WithoutDisk::kFail) fail();
  entry.kept = packed.clone();
  return entry;
}

cv::Mat Spool::read(const Entry& entry) const {
  if (!entry.kept.empty()) return entry.kept;
  cv::Mat pixels(entry.size, entry.type);
  if (!platform::read_at(file_, entry.offset, pixels.data, pixels.total() * pixels.elemSize()))
    fail();
  return pixels;
}

}  // namespace jetmatch
