#include "jetmatch/base/platform.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <malloc.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <memory>

namespace jetmatch::platform {
namespace {

namespace fs = std::filesystem;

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

int open_file_to_lock(const fs::path& path) {
  return open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
}

int open_folder_to_lock(const fs::path& folder) {
  return open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

int open_nameless_file(const fs::path& folder) {
  std::string name = folder / ".jetmatch-XXXXXX";
  const int handle = mkostemp(name.data(), O_CLOEXEC);
  if (handle >= 0) unlink(name.c_str());
  return handle;
}

void release(int handle) {
  if (handle >= 0) close(handle);
}

Lock lock(int handle, bool wait) {
  if (flock(handle, wait ? LOCK_EX : LOCK_EX | LOCK_NB) == 0) return Lock::kHeld;
  return errno == EWOULDBLOCK ? Lock::kBusy : Lock::kImpossible;
}

bool write_at(int handle, std::int64_t offset, const void* bytes, std::size_t count) {
  return move_all(pwrite, handle, static_cast<const char*>(bytes), count, offset);
}

bool read_at(int handle, std::int64_t offset, void* bytes, std::size_t count) {
  return move_all(pread, handle, static_cast<char*>(bytes), count, offset);
}

bool replace(const fs::path& from, const fs::path& to) {
  return std::rename(from.c_str(), to.c_str()) == 0;
}

std::optional<fs::path> make_unique_folder(const fs::path& prefix) {
  std::string pattern = prefix.string() + "XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) return std::nullopt;
  return pattern;
}

void remove_folder_if_empty(const fs::path& folder) { rmdir(folder.c_str()); }

bool may_write_in(const fs::path& folder) { return access(folder.c_str(), W_OK) == 0; }

bool names_standard_output(const fs::path& path) { return path == "/dev/stdout"; }

std::string change_stamp(const fs::path& path) {
  struct stat status {};
  stat(path.c_str(), &status);
  return fmt::format("{} {} {}.{} {}.{}", status.st_ino, status.st_size, status.st_mtim.tv_sec,
                     status.st_mtim.tv_nsec, status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

std::string barren_path() { return "/dev/null"; }

fs::path library_folder(const void* address) {
  Dl_info library{};
  if (dladdr(address, &library) == 0) return {};
  return fs::path(library.dli_fname).parent_path();
}

void set_environment(const char* name, const std::optional<std::string>& value) {
  value ? setenv(name, value->c_str(), 1) : unsetenv(name);
}

bool errors_go_to_terminal() { return isatty(STDERR_FILENO) != 0; }

std::string address_opener() { return "xdg-open"; }

void leave_terminal() { setsid(); }

void advise_huge_pages(void* start, std::size_t bytes) {
  constexpr std::size_t kHugePage = 2 << 20;
  if (std::align(kHugePage, kHugePage, start, bytes)) madvise(start, bytes, MADV_HUGEPAGE);
}

void keep_freed_memory(int block_bytes, int total_bytes) {
  mallopt(M_MMAP_THRESHOLD, block_bytes);
  mallopt(M_TRIM_THRESHOLD, total_bytes);
}

}  // namespace jetmatch::platform
