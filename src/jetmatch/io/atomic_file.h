#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace jetmatch {

// Everything here throws std::runtime_error, naming the file and the cause.

[[nodiscard]] std::string read_file(const std::filesystem::path& path);

// Makes or replaces a file, and its folders. A reader sees the old content or all of the new, even
// if the disk fills or the process is killed.
void write_file(const std::filesystem::path& path, std::string_view bytes);

// Not atomically. `shown` is the name that the user knows the file by.
void write_bytes(const std::filesystem::path& path, std::string_view bytes,
                 const std::filesystem::path& shown);

// Renaming onto /dev/stdout or a pipe would replace it instead of writing to it.
[[nodiscard]] bool is_stream(const std::filesystem::path& path);

void make_folder(const std::filesystem::path& folder);

// "cannot write x: Permission denied", with the way out. `error` is an errno.
[[noreturn]] void throw_file_error(std::string_view doing, const std::filesystem::path& path,
                                   int error);

// Holds a folder against other processes, for as long as it lives.
class FolderLock {
 public:
  explicit FolderLock(const std::filesystem::path& folder, bool wait = true);
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock();

  [[nodiscard]] bool held() const { return held_; }

 private:
  int descriptor_;
  bool held_;
};

// A hidden folder within `folder`, for files that are not finished. It goes when this does, and one
// that a killed run left goes when the next is made.
class Staging {
 public:
  explicit Staging(const std::filesystem::path& folder);
  ~Staging();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
  FolderLock lock_;
};

}  // namespace jetmatch
