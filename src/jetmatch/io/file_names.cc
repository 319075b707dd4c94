#include "jetmatch/io/file_names.h"

#include <fmt/core.h>

#include <cctype>
#include <set>

#include "jetmatch/io/image_file.h"
#include "jetmatch/io/text.h"

namespace jetmatch {

std::string safe_stem(const std::string& name) {
  // Leaves room for what callers add, below the 255 bytes that file systems allow.
  constexpr std::size_t kLongest = 180;
  std::string stem = to_ascii(without_image_suffix(name));
  if (stem.size() > kLongest) stem.erase(0, stem.size() - kLongest);
  for (char& c : stem) {
    if (std::isalnum(static_cast<unsigned char>(c)) == 0 && c != '_' && c != '.') c = '-';
  }
  stem.erase(0, stem.find_first_not_of("-."));
  return stem.empty() ? "section" : stem;
}

std::vector<std::string> unique_stems(std::span<const Section> sections) {
  std::vector<std::string> stems;
  std::set<std::string> taken;
  for (const Section& section : sections) {
    std::string wanted = safe_stem(section.source.name);
    if (section.parts > 1) wanted += fmt::format("_part{}", section.part);
    std::string stem = wanted;
    for (int copy = 2; !taken.insert(lower_case(stem)).second; ++copy) {
      stem = fmt::format("{}-{}", wanted, copy);
    }
    stems.push_back(stem);
  }
  return stems;
}

}  // namespace jetmatch
