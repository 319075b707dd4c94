#pragma once

#include <span>
#include <string>
#include <vector>

#include "jetmatch/study/section.h"

namespace jetmatch {

// An image's name without its suffix, in letters, digits, "_", "-" and "." only, which every
// program and file system accepts. Folders become part of it.
[[nodiscard]] std::string safe_stem(const std::string& name);

// A safe stem for each section, with "_partN" on a slide. No two are the same in any letter case.
[[nodiscard]] std::vector<std::string> unique_stems(std::span<const Section> sections);

}  // namespace jetmatch
