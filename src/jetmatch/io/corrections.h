#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "jetmatch/study/correction.h"

namespace jetmatch {

// Gives the one input that a person means by a name, or throws std::runtime_error saying why not.
using InputFinder = std::function<std::string(const std::string& typed)>;

// Reads a --corrections table, and sets each `file` to the input that it means. Throws
// std::runtime_error, naming the line, for a row that means no input or several, a value or column
// that makes no sense, and rows that contradict each other.
[[nodiscard]] std::vector<Correction> read_corrections(const std::filesystem::path& path,
                                                       const InputFinder& find_input);

// All that `corrections` say of one section. A row for the part overrides one for its whole file.
[[nodiscard]] Correction correction_for(std::span<const Correction> corrections,
                                        const std::string& file, int part = 1);

}  // namespace jetmatch
