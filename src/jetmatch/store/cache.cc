#include "jetmatch/store/cache.h"

#include <fmt/core.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <fstream>

#include "jetmatch/base/platform.h"
#include "jetmatch/io/hasher.h"
#include "jetmatch/io/version.h"
#include "jetmatch/store/cache_limit.h"
#include "jetmatch/store/file_lock.h"

namespace jetmatch {
namespace {

namespace fs = std::filesystem;

// A cache file is the fields' bytes, then a hash of the recipe and those bytes. Each length is
// followed by its complement, so that a damaged one is noticed before anything is allocated.
using Length = std::array<std::uint64_t, 2>;

struct Damaged {};

class Reader final : public Archive {
 public:
  Reader(const fs::path& path, std::string_view recipe) : stream_(path, std::ios::binary) {
    std::error_code error;
    size_ = fs::file_size(path, error);
    if (error) throw Damaged();
    hasher_.add(recipe);
  }

  void finish() {
    const std::string expected = hasher_.hex();
    std::string found = expected;
    bytes(found.data(), found.size());
    if (found != expected) throw Damaged();
  }

 private:
  void bytes(void* data, std::size_t count) override {
    // Small enough to be hashed while it is still in the processor's cache.
    constexpr std::size_t kChunk = 1 << 18;
    for (std::size_t done = 0; done < count; done += kChunk) {
      char* chunk = static_cast<char*>(data) + done;
      const std::size_t size = std::min(kChunk, count - done);
      if (!stream_.read(chunk, static_cast<std::streamsize>(size))) throw Damaged();
      hasher_.add(chunk, size);
    }
  }
  std::size_t length(std::size_t) override {
    Length length{};
    bytes(&length, sizeof length);
    if (length[0] != ~length[1] || length[0] > size_) throw Damaged();
    return length[0];
  }

  std::ifstream stream_;
  std::uintmax_t size_ = 0;
  Hasher hasher_;
};

class Writer final : public Archive {
 public:
  Writer(const fs::path& path, std::string_view recipe) : stream_(path, std::ios::binary) {
    hasher_.add(recipe);
  }

  [[nodiscard]] bool finish() {
    stream_ << hasher_.hex();
    stream_.close();
    return stream_.good();
  }

 private:
  void bytes(void* data, std::size_t count) override {
    stream_.write(static_cast<const char*>(data), static_cast<std::streamsize>(count));
    hasher_.add(data, count);
  }
  std::size_t length(std::size_t current) override {
    Length length{current, ~std::uint64_t{current}};
    bytes(&length, sizeof length);
    return current;
  }

  std::ofstream stream_;
  Hasher hasher_;
};

}  // namespace

fs::path cache_folder() {
  const auto setting = [](const char* name) {
    const char* value = std::getenv(name);
    return fs::path(value == nullptr ? "" : value);
  };
  if (fs::path chosen = setting("JETMATCH_CACHE"); !chosen.empty()) return chosen;
  if (const fs::path xdg = setting("XDG_CACHE_HOME"); xdg.is_absolute()) return xdg / "jetmatch";
  return setting("HOME") / ".cache" / "jetmatch";
}

void load_or_build(const CacheKey& key, const std::function<void()>& build,
                   const std::function<void(Archive&)>& fields, Run& run) {
  const std::string recipe = fmt::format("{}\n{}\n{}", version(), key.kind, key.recipe);
  const fs::path path = cache_folder() / "derived" / (key.kind + '-' + Hasher().add(recipe).hex());
  const auto load = [&] {
    try {
      Reader reader(path, recipe);
      fields(reader);
      reader.finish();
      // For trim_cache, which goes by the last use.
      std::error_code read_only;
      fs::last_write_time(path, fs::file_time_type::clock::now(), read_only);
      return true;
    } catch (const Damaged&) {
      return false;
    }
  };
  if (load()) return;
  const FileLock lock(fs::path(path) += ".lock", run);
  if (load()) return;
  // A thread that holds the lock must not pick up a task that waits for it.
  tbb::this_task_arena::isolate(build);

  // The checksum stands in for a flush to disk, and the lock for a unique temporary name.
  const fs::path partial = fs::path(path) += ".partial";
  Writer writer(partial, recipe);
  fields(writer);
  if (writer.finish() && platform::replace(partial, path)) return trim_cache();
  run.warn(fmt::format(
      "cannot keep the {} in {} ({}), so each run will make it anew. Set JETMATCH_CACHE to a "
      "folder that you can write to.",
      key.kind, cache_folder().string(), std::strerror(errno)));
  std::remove(partial.c_str());
}

}  // namespace jetmatch
