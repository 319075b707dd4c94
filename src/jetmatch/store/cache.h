#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <string>
#include <type_traits>

#include "jetmatch/base/run.h"

namespace jetmatch {

// JETMATCH_CACHE, or else `jetmatch` in the user's cache folder. It may not exist yet.
[[nodiscard]] std::filesystem::path cache_folder();

// Moves values to or from a cache file, so that one function describes both directions:
//   [](Archive& archive, Album& album) { archive(album.cuts, album.basis, album.scale); }
class Archive {
 public:
  virtual ~Archive() = default;

  // Takes trivially copyable values, and strings and vectors of those or of each other.
  template <class... Values>
  void operator()(Values&... values) {
    (transfer(values), ...);
  }
  // For a vector of structs that hold vectors: call this, then pass each element's members.
  template <class Container>
  void length_of(Container& items) {
    items.resize(length(items.size()));
  }

 protected:
  virtual void bytes(void* data, std::size_t count) = 0;
  virtual std::size_t length(std::size_t current) = 0;

 private:
  template <class T>
  void transfer(T& value) {
    if constexpr (std::is_trivially_copyable_v<T>) {
      bytes(&value, sizeof value);
    } else {
      length_of(value);
      using Item = typename T::value_type;
      if constexpr (std::is_trivially_copyable_v<Item>) {
        bytes(value.data(), value.size() * sizeof(Item));
      } else {
        for (Item& item : value) transfer(item);
      }
    }
  }
};

struct CacheKey {
  // Starts the file's name, such as "album".
  std::string kind;
  // Everything that the value depends on: content hashes, settings, a version of its layout.
  std::string recipe;
};

// Fills a value through `fields` from the cache, or else calls `build` and stores it. A damaged
// file is rebuilt. Of two runs at once, one builds while the other waits. A cache that cannot be
// written costs a warning and the time to build.
void load_or_build(const CacheKey& key, const std::function<void()>& build,
                   const std::function<void(Archive&)>& fields, Run& run);

// The same, for `T build()` and `void fields(Archive&, T&)`.
template <class Build, class Fields>
[[nodiscard]] auto cached(const CacheKey& key, Build build, Fields fields, Run& run) {
  decltype(build()) value{};
  load_or_build(
      key, [&] { value = build(); }, [&](Archive& archive) { fields(archive, value); }, run);
  return value;
}

}  // namespace jetmatch
