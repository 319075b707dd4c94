#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "jetmatch/io/atomic_file.h"
#include "jetmatch/study/edit.h"

namespace jetmatch {

inline constexpr const char* kEditsFileName = "edits.json";

// A results folder's edits.json. Edits of pictures that are no longer placed stay in it.
class EditsFile {
 public:
  // Empty if the folder has none. Throws std::runtime_error for a damaged file or a newer version.
  explicit EditsFile(const std::filesystem::path& folder);

  [[nodiscard]] std::span<const Edit> edits() const { return edits_; }

  // Takes the place of an earlier edit of the same picture. Returns whether it was news.
  bool put(const Edit& edit);
  // The folder must have been locked since the file was read.
  void write(const FolderLock& lock) const;

 private:
  std::filesystem::path path_;
  std::vector<Edit> edits_;
  // Each edit as JSON, so that one more need not wait for all the others to be formatted.
  std::vector<std::string> lines_;
};

}  // namespace jetmatch
