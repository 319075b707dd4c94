#pragma once

#include <cstddef>
#include <cstring>

namespace jetmatch {

// How many of the first `most` values of `a` equal those of `b`, from the start.
inline std::size_t common_length(const int* a, const int* b, std::size_t most) {
  std::size_t count = 0;
  const auto skip = [&](std::size_t block) {
    while (count + block <= most && std::memcmp(a + count, b + count, block * sizeof(int)) == 0)
      count += block;
  };
  // Most runs are short, but most pixels of a large image are in long ones.
  constexpr std::size_t kShort = 16;
  constexpr std::size_t kLong = 256;
  while (count < most && count < kShort && a[count] == b[count]) ++count;
  if (count < kShort) return count;
  skip(kLong);
  skip(kShort);
  while (count < most && a[count] == b[count]) ++count;
  return count;
}

// How many of `most` values, which is at least one, equal the first.
inline std::size_t run_length(const int* values, std::size_t most) {
  return 1 + common_length(values, values + 1, most - 1);
}

}  // namespace jetmatch
