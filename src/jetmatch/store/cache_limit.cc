#include "jetmatch/store/cache_limit.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <vector>

#include "jetmatch/io/atomic_file.h"
#include "jetmatch/io/hasher.h"
#include "jetmatch/io/text.h"
#include "jetmatch/store/cache.h"
#include "jetmatch/store/fetch.h"

namespace jetmatch {
namespace {

namespace fs = std::filesystem;

// Some forty albums, or the converted scans of a small brain.
constexpr double kDefaultLimitGb = 10;
// No run goes on for longer after it has converted its scans.
constexpr std::chrono::hours kLongestRun(24);
// The Python package names a folder of scenes by this many digits of a hash.
constexpr std::size_t kSceneFolderDigits = 16;

struct CacheFile {
  fs::path path;
  std::uintmax_t bytes;
  fs::file_time_type used;
};

double limit_in_bytes() {
  const char* stated = std::getenv("JETMATCH_CACHE_GB");
  const std::optional<double> gigabytes =
      stated == nullptr || *stated == '\0' ? kDefaultLimitGb : parse_number(stated);
  if (!gigabytes || *gigabytes < 0) {
    throw std::invalid_argument(
        fmt::format(R"(JETMATCH_CACHE_GB is "{}", but must be a number such as 10.)", stated));
  }
  return *gigabytes * 1e9;
}

bool is_hash(std::string_view text, std::size_t digits) {
  return text.size() == digits && text.find_first_not_of("0123456789abcdef") == text.npos;
}

std::vector<fs::path> contents_of(const fs::path& folder) {
  std::error_code ignored;
  return {fs::directory_iterator(folder, ignored), fs::directory_iterator()};
}

// Another run may remove the file meanwhile.
void add_file(const fs::path& path, const fs::path& dated_by, std::vector<CacheFile>& files) {
  std::error_code error;
  const std::uintmax_t bytes = fs::file_size(path, error);
  if (!error) files.push_back({path, bytes, fs::last_write_time(dated_by, error)});
}

// Scenes count as used when their folder was touched, because a scan's own time identifies it.
std::vector<CacheFile> removable_files(fs::file_time_type scenes_used_before) {
  std::vector<CacheFile> files;
  for (const fs::path& folder : contents_of(cache_folder() / "converted")) {
    if (!is_hash(folder.filename().string(), kSceneFolderDigits)) continue;
    for (const fs::path& path : contents_of(folder)) {
      if (path.string().ends_with(".ome.tif")) add_file(path, folder, files);
    }
  }
  std::erase_if(files, [&](const CacheFile& file) { return file.used >= scenes_used_before; });
  const std::size_t digits = Hasher().hex().size();
  for (const fs::path& path : contents_of(cache_folder() / "derived")) {
    const std::string name = path.filename();
    if (is_hash(name.substr(name.rfind('-') + 1), digits)) add_file(path, path, files);
  }
  return files;
}

std::uintmax_t remove_whole(const fs::path& path) {
  std::error_code error;
  std::uintmax_t bytes = fs::is_regular_file(path, error) ? fs::file_size(path) : 0;
  for (const auto& entry : fs::recursive_directory_iterator(path, error))
    bytes += entry.is_regular_file() ? entry.file_size() : 0;
  if (fs::remove_all(path, error); error) throw_file_error("remove", path, error.value());
  return bytes;
}

}  // namespace

void trim_cache() {
  const double limit = limit_in_bytes();
  std::vector<CacheFile> files = removable_files(fs::file_time_type::clock::now() - kLongestRun);
  std::ranges::sort(files, std::greater(), &CacheFile::used);
  std::error_code ignored;
  for (double total = 0; const CacheFile& file : files) {
    total += static_cast<double>(file.bytes);
    if (total > limit) fs::remove(file.path, ignored);
  }
}

std::uintmax_t clear_cache(bool atlases) {
  std::uintmax_t freed = 0;
  for (const CacheFile& file : removable_files(fs::file_time_type::max()))
    freed += remove_whole(file.path);
  if (!atlases) return freed;
  for (const KnownAtlas& known : known_atlases())
    freed += remove_whole(fetched_folder(known)) + remove_whole(downloads_folder(known));
  return freed;
}

}  // namespace jetmatch
