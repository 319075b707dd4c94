#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

struct XXH3_state_s;

namespace jetmatch {

// A fast 128-bit hash. It tells contents apart and finds damage, but is no proof against forgery.
class Hasher {
 public:
  Hasher();
  Hasher& add(const void* data, std::size_t count);
  Hasher& add(std::string_view text) { return add(text.data(), text.size()); }
  [[nodiscard]] std::string hex() const;

 private:
  std::shared_ptr<XXH3_state_s> state_;
};

// The hash of a file's bytes; empty if it is not a regular file that can be read.
[[nodiscard]] std::string hash_of_file(const std::filesystem::path& path);
// The same from its length and at most 8 MB spread over it, for scans of many gigabytes.
[[nodiscard]] std::string digest_of_scan(const std::filesystem::path& path);
// Its size and the time of its last change, which cost no reading. Empty if it is not there.
[[nodiscard]] std::string stamp_of(const std::filesystem::path& path);

}  // namespace jetmatch
