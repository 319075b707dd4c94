#pragma once

#include <string>
#include <string_view>

#include "jetmatch/editor/desk.h"

namespace jetmatch {

// The page's requests, each a name and a JSON object. Both functions throw std::invalid_argument
// for one that makes no sense, and Conflict for one that comes too late.

struct Reply {
  std::string type;
  std::string bytes;
};

// Changes nothing.
[[nodiscard]] Reply answer(Desk& desk, std::string_view name, const std::string& question);
// Makes an edit, or undoes one, and returns the news.
[[nodiscard]] Reply obey(Desk& desk, const std::string& order);

}  // namespace jetmatch
