#pragma once

#include <gmock/gmock.h>

#include <array>
#include <cstdlib>
#include <random>

#include "jetmatch/io/scratch_test.h"

namespace jetmatch {

inline std::string damaged(std::string text, std::mt19937& random) {
  constexpr std::array kTokens{"-1",   "0",    "1e308", "99999999999", "null", "[]",
                               "{}",   "\"\"", "\"",    ",",           ";",    "\n",
                               "\xff", "NaN",  "<",     "&",           "0.5",  "true"};
  const auto below = [&](std::size_t count) { return random() % count; };
  for (std::size_t edits = 1 + below(3); edits > 0 && !text.empty(); --edits) {
    const std::size_t at = below(text.size());
    const std::size_t number = std::min(text.find_first_of("0123456789", at), text.size());
    const auto put = [&](std::size_t from, std::size_t to, const std::string& what) {
      text = text.substr(0, from) + what + text.substr(std::min(to, text.size()));
    };
    const std::string token = kTokens[below(kTokens.size())];
    const std::size_t kind = below(8);
    // Mostly a value for a value, which gets past the syntax to our own checks.
    if (kind < 4) put(number, text.find_first_not_of("0123456789.", number), token);
    if (kind == 4) put(at, at, token);
    if (kind == 5) put(at, at + below(12), "");
    if (kind == 6) put(at, at, text.substr(below(text.size()), below(40)));
    if (kind == 7) put(at, at + 1, std::string(1, static_cast<char>(random())));
  }
  return text;
}

// `parse` must accept each damaged copy of `sample`, or refuse it in an error that has `name`.
template <class Parse>
void fuzz(const std::string& sample, const std::string& name, const Parse& parse) {
  const char* longer = std::getenv("JETMATCH_FUZZ_TRIALS");
  const int trials = longer != nullptr ? std::stoi(longer) : 600;
  std::mt19937 random(1);
  int refused = 0;
  for (int trial = 0; trial < trials; ++trial) {
    const std::string text = damaged(sample, random);
    const std::string error = error_of([&] { parse(text); });
    if (error.empty()) continue;
    ++refused;
    ASSERT_THAT(error, testing::HasSubstr(name)) << text;
  }
  EXPECT_LT(refused, trials);
}

}  // namespace jetmatch
