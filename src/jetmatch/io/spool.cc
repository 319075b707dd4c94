#include "jetmatch/io/spool.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <system_error>

namespace jetmatch {
namespace {

// Repeats pread or pwrite, which may move only some of the bytes.
template <class Byte, class Move>
bool move_all(Move move, int file, Byte* bytes, std::size_t count, std::int64_t offset) {
  for (std::size_t done = 0; done < count;) {
    const ssize_t moved = move(file, bytes + done, count - done, offset + done);
    if (moved > 0) {
      done += moved;
    } else if (moved == 0 || errno != EINTR) {
      return false;
    }
  }
  return true;
}

}  // namespace

Spool::Spool(WithoutDisk without_disk) : without_disk_(without_disk) {
  std::error_code unusable;
  folder_ = without_disk == WithoutDisk::kFail ? std::filesystem::temp_directory_path()
                                               : std::filesystem::temp_directory_path(unusable);
  std::string name = (folder_ / ".jetmatch-XXXXXX").string();
  file_ = unusable ? -1 : mkstemp(name.data());
  if (file_ >= 0) unlink(name.c_str());
  if (file_ < 0 && without_disk == WithoutDisk::kFail) fail();
}

Spool::~Spool() {
  if (file_ >= 0) close(file_);
}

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
  if (move_all(pwrite, file_, packed.data, bytes, entry.offset)) return entry;
  if (without_disk_ == WithoutDisk::kFail) fail();
  entry.kept = packed.clone();
  return entry;
}

cv::Mat Spool::read(const Entry& entry) const {
  if (!entry.kept.empty()) return entry.kept;
  cv::Mat pixels(entry.size, entry.type);
  if (!move_all(pread, file_, pixels.data, pixels.total() * pixels.elemSize(), entry.offset))
    fail();
  return pixels;
}

}  // namespace jetmatch
