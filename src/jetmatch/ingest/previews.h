#pragma once

#include <map>
#include <mutex>
#include <string>
#include <tuple>

#include "jetmatch/io/image_file.h"
#include "jetmatch/io/spool.h"
#include "jetmatch/study/brain.h"

namespace jetmatch {

// Sections' pictures as JPEG in a nameless temporary file, so that memory does not grow with their
// number. Safe to use from many threads.
class Previews {
 public:
  void add(const Section& section, Preview::Of kind, const Channels& channels);
  void add(const Section& section, Preview::Of kind, std::string jpeg);
  // One that was not added is made from the scan. Empty if that cannot be read, and for a slide
  // unless `section` is the first of several on it.
  [[nodiscard]] Preview get(const Section& section, Preview::Of kind);

 private:
  // The picture's name, and the part of it that is shown.
  using Key = std::tuple<std::string, int, int, int, int>;

  [[nodiscard]] std::optional<Spool::Entry> find(const Key& key);
  [[nodiscard]] static Key key_of(const Section& section, Preview::Of kind);

  Spool spool_{Spool::WithoutDisk::kUseMemory};
  std::mutex mutex_;
  std::map<Key, Spool::Entry> entries_;
};

}  // namespace jetmatch
