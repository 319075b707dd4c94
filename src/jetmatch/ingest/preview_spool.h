#pragma once

#include <cstdio>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "jetmatch/io/image_file.h"

#include "jetmatch/study/brain.h"

namespace jetmatch {

// Sections' pictures as JPEG in a nameless temporary file, so that memory does not grow with their
// number. Safe to use from many threads.
class PreviewSpool {
 public:
  PreviewSpool();

  void add(std::size_t key, Preview::Of kind, const Channels& channels);
  // Empty if none was added.
  [[nodiscard]] Preview get(std::size_t key, Preview::Of kind) const;

 private:
  struct Entry {
    long offset = 0;
    std::size_t length = 0;
    cv::Size size;
    // Holds the bytes instead if the temporary folder is full or closed to us.
    std::string kept;
  };

  std::unique_ptr<std::FILE, decltype(&std::fclose)> file_;
  long end_ = 0;
  mutable std::mutex mutex_;
  std::map<std::pair<std::size_t, Preview::Of>, Entry> entries_;
};

}  // namespace jetmatch
