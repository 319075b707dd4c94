#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "jetmatch/base/run.h"
#include "jetmatch/study/image_source.h"

namespace jetmatch {

// A flag whose value is one of a few words.
struct Choice {
  std::vector<std::string> words;
  std::function<void(std::size_t index)> choose;
};

template <class Target, class Value = Target>
[[nodiscard]] Choice choice(Target* target, std::vector<std::pair<std::string, Value>> values) {
  Choice result;
  for (const auto& value : values) result.words.push_back(value.first);
  result.choose = [target, values](std::size_t index) { *target = values[index].second; };
  return result;
}

// One option of a command. The program makes a flag of it and Python a keyword.
struct Flag {
  // "--pixel-size", or a word in capitals for a positional argument.
  std::string name;
  // What the value is called in the help, such as "UM".
  std::string value_name;
  std::string help;
  std::variant<bool*, int*, double*, std::string*, std::filesystem::path*, std::optional<int>*,
               std::optional<double>*, std::vector<std::string>*,
               std::vector<std::filesystem::path>*, std::vector<ImageSource>*, Choice>
      target;
  bool required = false;
};

struct Outcome {
  // A few lines for standard output.
  std::string summary;
  // Inputs that failed while others finished. A command that can do nothing throws instead.
  std::size_t failed_inputs = 0;
};

// A subcommand of the program. `execute` owns the options that the flags point into.
struct Command {
  // "place", or "atlas import" for one within a group.
  std::string name;
  std::string help;
  std::vector<Flag> flags;
  std::function<Outcome(Run&)> execute;
};

}  // namespace jetmatch
