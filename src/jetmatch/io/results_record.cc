#include "jetmatch/io/results_record.h"

#include <fmt/core.h>

#include <sstream>
#include <stdexcept>

#include "jetmatch/io/atomic_file.h"

namespace jetmatch {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kHeading = "jetmatch results, version 2";
constexpr std::string_view kFirstHeading = "jetmatch results, version 1";

// Version 1 lists names alone. These are all that a later run retires by their command.
std::string command_by_name(const fs::path& name) {
  const fs::path top = *name.begin();
  if (top == "labels" || top == "outlines" || top == "regions.csv" || top == "points.csv") {
    return "regions";
  }
  return top == "aligned" || top == "fields" ? "stack" : "unknown";
}

}  // namespace

bool stays_below(const fs::path& name) {
  const fs::path below = name.lexically_normal();
  return !below.empty() && below.is_relative() && *below.begin() != "..";
}

ResultsRecord read_results_record(const fs::path& folder) {
  const fs::path path = folder / kRecordFileName;
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored)) return {};
  std::istringstream text(read_file(path));
  std::string heading;
  if (std::getline(text, heading) && heading != kHeading && heading != kFirstHeading) {
    throw std::runtime_error(
        fmt::format("{} was written by a newer jetmatch. Upgrade, or delete it.", path.string()));
  }
  ResultsRecord record;
  for (std::string line; std::getline(text, line);) {
    std::istringstream fields(line);
    RecordedFile file;
    if (heading == kHeading)
      std::getline(std::getline(fields, file.command, '\t'), file.hash, '\t');
    std::string name;
    if (!std::getline(fields, name) || !stays_below(name)) continue;
    if (heading == kFirstHeading) file.command = command_by_name(name);
    record[name] = file;
  }
  return record;
}

std::string to_text(const ResultsRecord& record) {
  std::string text = std::string(kHeading) + '\n';
  for (const auto& [name, file] : record) {
    text += fmt::format("{}\t{}\t{}\n", file.command, file.hash, name.string());
  }
  return text;
}

}  // namespace jetmatch
