#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace jetmatch {

// What a person says of one section. Whatever is absent is left to us.
struct Correction {
  std::string file;
  // Absent means every section in the file.
  std::optional<int> part;
  std::optional<int> nr;
  std::optional<bool> exclude;
  std::optional<bool> mirrored;
  // "whole", "left" or "right".
  std::optional<std::string> hemisphere;
  std::optional<double> depth_um;
  std::optional<double> tilt_ml_deg;
  std::optional<double> tilt_dv_deg;
  std::optional<double> rotation_deg;
  // "fixes.csv, line 3", to start a message with.
  std::string where;
};

// Calls visit(column, pointer to member) for each thing that a person can set.
template <class Visit>
void for_each_correctable(const Visit& visit) {
  visit("nr", &Correction::nr);
  visit("exclude", &Correction::exclude);
  visit("mirrored", &Correction::mirrored);
  visit("hemisphere", &Correction::hemisphere);
  visit("depth_um", &Correction::depth_um);
  visit("tilt_ml_deg", &Correction::tilt_ml_deg);
  visit("tilt_dv_deg", &Correction::tilt_dv_deg);
  visit("rotation_deg", &Correction::rotation_deg);
}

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
