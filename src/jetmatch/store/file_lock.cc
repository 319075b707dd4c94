#include "jetmatch/store/file_lock.h"

#include <chrono>
#include <thread>

#include "jetmatch/base/platform.h"

namespace jetmatch {

FileLock::FileLock(const std::filesystem::path& path, Run& run) {
  std::error_code ignored;
  std::filesystem::create_directories(path.parent_path(), ignored);
  descriptor_ = platform::open_file_to_lock(path);
  try {
    while (platform::lock(descriptor_, false) == platform::Lock::kBusy) {
      run.progress("Waiting for another run", 0, 1);
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
  } catch (...) {
    platform::release(descriptor_);
    throw;
  }
}

FileLock::~FileLock() { platform::release(descriptor_); }

}  // namespace jetmatch
