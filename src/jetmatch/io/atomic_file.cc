#include "jetmatch/io/atomic_file.h"

#include <fmt/core.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>
#include <stdexcept>

#include "jetmatch/base/platform.h"

namespace jetmatch {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kStagingPrefix = ".jetmatch-unfinished-";

// A run holds a lock on its staging folder, so one that can be locked was left by a killed run.
// An empty one may be a new run's, which is about to lock it.
void remove_abandoned(const fs::path& folder) {
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(folder, ignored)) {
    if (!entry.path().filename().string().starts_with(kStagingPrefix)) continue;
    if (entry.is_symlink(ignored) || fs::is_empty(entry.path(), ignored)) continue;
    if (const FolderLock lock(entry.path(), false); lock.held())
      fs::remove_all(entry.path(), ignored);
  }
}

fs::path new_staging_folder(const fs::path& folder) {
  make_folder(folder);
  remove_abandoned(folder);
  const auto made = platform::make_unique_folder(folder / kStagingPrefix);
  if (!made) throw_file_error("write in", folder, errno);
  return *made;
}

}  // namespace

void throw_file_error(std::string_view doing, const fs::path& path, int error) {
  const bool full = error == ENOSPC || error == EDQUOT || error == EFBIG;
  throw std::runtime_error(fmt::format(
      "cannot {} {}: {}.{}", doing, path.string(), std::strerror(error),
      doing == "read" ? ""
                      : (full ? " Free some space, or write elsewhere." : " Write elsewhere.")));
}

bool is_stream(const fs::path& path) {
  std::error_code ignored;
  return fs::is_other(path, ignored) || platform::names_standard_output(path);
}

void make_folder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) throw_file_error("make the folder", folder, error.value());
}

std::string read_file(const fs::path& path) {
  const std::unique_ptr<std::FILE, decltype(&std::fclose)> file(std::fopen(path.c_str(), "rbe"),
                                                                std::fclose);
  if (!file) throw_file_error("read", path, errno);
  std::string bytes;
  std::error_code unknown;
  if (const auto size = fs::file_size(path, unknown); !unknown) bytes.reserve(size);
  std::array<char, 1 << 16> block;
  while (const std::size_t count = std::fread(block.data(), 1, block.size(), file.get())) {
    bytes.append(block.data(), count);
  }
  if (std::ferror(file.get()) != 0) throw_file_error("read", path, errno);
  return bytes;
}

void write_bytes(const fs::path& path, std::string_view bytes, const fs::path& shown) {
  std::FILE* file = std::fopen(path.c_str(), "wbe");
  if (file == nullptr) throw_file_error("write", shown, errno);
  const bool written = bytes.empty() || std::fwrite(bytes.data(), bytes.size(), 1, file) == 1;
  const int error = errno;
  if (std::fclose(file) != 0 || !written) throw_file_error("write", shown, written ? errno : error);
}

void write_file(const fs::path& path, std::string_view bytes) {
  if (is_stream(path)) return write_bytes(path, bytes, path);
  if (!path.has_filename()) throw_file_error("write", path, EISDIR);
  const Staging staging(path.has_parent_path() ? path.parent_path() : ".");
  const fs::path draft = staging.path() / path.filename();
  write_bytes(draft, bytes, path);
  if (!platform::replace(draft, path)) throw_file_error("write", path, errno);
}

FolderLock::FolderLock(const fs::path& folder, bool wait)
    : descriptor_(platform::open_folder_to_lock(folder)),
      held_(platform::lock(descriptor_, wait) == platform::Lock::kHeld) {}

FolderLock::~FolderLock() { platform::release(descriptor_); }

Staging::Staging(const fs::path& folder) : path_(new_staging_folder(folder)), lock_(path_) {}

Staging::~Staging() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace jetmatch
