#pragma once

#include <filesystem>

#include "jetmatch/base/run.h"

namespace jetmatch {

// Keeps other threads and processes from the same work until it is destroyed or the process dies.
// Where no lock can be had, as in a read-only folder, it holds none.
class FileLock {
 public:
  // Waits, reporting to `run` so that the wait can be cancelled.
  FileLock(const std::filesystem::path& path, Run& run);
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  ~FileLock();

 private:
  int descriptor_ = -1;
};

}  // namespace jetmatch
