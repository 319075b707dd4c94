#pragma once

#include <map>
#include <mutex>
#include <string>

#include "jetmatch/io/image_file.h"
#include "jetmatch/io/spool.h"

#include "jetmatch/study/brain.h"

namespace jetmatch {

// Sections' pictures as JPEG in a nameless temporary file, so that memory does not grow with their
// number. Safe to use from many threads.
class PreviewSpool {
 public:
  void add(std::size_t key, Preview::Of kind, const Channels& channels);
  // Empty if none was added.
  [[nodiscard]] Preview get(std::size_t key, Preview::Of kind) const;

 private:
  struct Entry {
    Spool::Entry jpeg;
    cv::Size size;
  };

  Spool spool_{Spool::WithoutDisk::kUseMemory};
  mutable std::mutex mutex_;
  std::map<std::pair<std::size_t, Preview::Of>, Entry> entries_;
};

}  // namespace jetmatch
