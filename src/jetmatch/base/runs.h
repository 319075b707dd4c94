#pragma once

#include <cstddef>
#include <cstring>
#include <initializer_list>

namespace jetmatch {

// How many of `most` values, which is at least one, equal the first.
inline std::size_t run_length(const int* values, std::size_t most) {
  // Most runs are short, but most pixels of a large image are in long ones.
  constexpr std::size_t kShort = 16;
  constexpr std::size_t kLong = 256;
  std::size_t count = 1;
  while (count < most && count < kShort && values[count] == *values) ++count;
  if (count < kShort) return count;
  for (const std::size_t block : {kLong, kShort}) {
    while (count + block <= most &&
           std::memcmp(values + count - 1, values + count, block * sizeof(int)) == 0)
      count += block;
  }
  while (count < most && values[count] == *values) ++count;
  return count;
}

}  // namespace jetmatch
