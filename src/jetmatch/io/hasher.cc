#include "jetmatch/io/hasher.h"

#include <fmt/core.h>
#include <xxhash.h>

#include <algorithm>
#include <fstream>

namespace jetmatch {
namespace {

constexpr std::uintmax_t kBlockBytes = 1 << 16;
constexpr std::uintmax_t kBlocksOfScan = 128;

std::string hash_of_blocks(const std::filesystem::path& path, std::uintmax_t most) {
  std::error_code unknown;
  const std::uintmax_t size = std::filesystem::file_size(path, unknown);
  if (unknown) return {};
  std::ifstream file(path, std::ios::binary);
  const std::uintmax_t blocks = (size + kBlockBytes - 1) / kBlockBytes;
  Hasher hasher;
  hasher.add(std::to_string(size));
  std::string block(kBlockBytes, '\0');
  for (std::uintmax_t i = 0; i < std::min(blocks, most); ++i) {
    const std::uintmax_t start = kBlockBytes * (blocks > most ? i * (blocks - 1) / (most - 1) : i);
    const std::uintmax_t count = std::min(kBlockBytes, size - start);
    file.seekg(static_cast<std::streamoff>(start));
    file.read(block.data(), static_cast<std::streamsize>(count));
    hasher.add(block.data(), count);
  }
  return file ? hasher.hex() : "";
}

}  // namespace

Hasher::Hasher() : state_(XXH3_createState(), XXH3_freeState) { XXH3_128bits_reset(state_.get()); }

Hasher& Hasher::add(const void* data, std::size_t count) {
  XXH3_128bits_update(state_.get(), data, count);
  return *this;
}

std::string Hasher::hex() const {
  const XXH128_hash_t hash = XXH3_128bits_digest(state_.get());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

std::string hash_of_file(const std::filesystem::path& path) {
  return hash_of_blocks(path, UINTMAX_MAX);
}

std::string digest_of_scan(const std::filesystem::path& path) {
  return hash_of_blocks(path, kBlocksOfScan);
}

std::string stamp_of(const std::filesystem::path& path) {
  std::error_code missing;
  const auto size = std::filesystem::file_size(path, missing);
  const auto time = std::filesystem::last_write_time(path, missing);
  return missing ? ""
                 : std::to_string(size) + ":" + std::to_string(time.time_since_epoch().count());
}

}  // namespace jetmatch
