#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <opencv2/core/mat.hpp>

namespace jetmatch {

// Pixels kept on disk instead of in memory, in a file that has no name and so never outlives the
// process. Any number of threads may use it at once. Errors are std::runtime_error.
class Spool {
 public:
  // Where one image is.
  struct Entry {
    std::int64_t offset = 0;
    cv::Size size;
    int type = 0;
    // The pixels themselves, if they are not on disk.
    cv::Mat kept;
  };

  // What to do if the system's temporary folder is full or closed to us.
  enum class WithoutDisk { kFail, kUseMemory };

  explicit Spool(WithoutDisk without_disk = WithoutDisk::kFail);
  Spool(const Spool&) = delete;
  Spool& operator=(const Spool&) = delete;
  ~Spool();

  [[nodiscard]] Entry add(const cv::Mat& pixels);
  [[nodiscard]] cv::Mat read(const Entry& entry) const;

 private:
  [[noreturn]] void fail() const;

  WithoutDisk without_disk_;
  std::filesystem::path folder_;
  int file_;
  std::atomic<std::int64_t> end_ = 0;
};

}  // namespace jetmatch
