#include "jetmatch/commands/shapes/shape_input.h"

#include <fmt/core.h>

#include <stdexcept>

#include "jetmatch/io/csv.h"

namespace jetmatch {
namespace {

// Made before the OutputSet, so that a mistaken --out leaves nothing behind.
std::filesystem::path file_name_of(const std::filesystem::path& path) {
  if (!path.has_filename() || std::filesystem::is_directory(path)) {
    throw std::invalid_argument(fmt::format("{} is a folder; name the file to write, such as {}.",
                                            path.string(), (path / "result.csv").string()));
  }
  return path.filename();
}

}  // namespace

ResultFile::ResultFile(const std::filesystem::path& path, std::string command,
                       std::span<const ImageSource> inputs)
    : name_(file_name_of(path)),
      outputs_(path.has_parent_path() ? path.parent_path() : ".", std::move(command), inputs) {}

std::filesystem::path ResultFile::beside(std::string_view ending) const {
  return name_.stem() += ending;
}

void ResultFile::write_names(std::span<const std::string> names) {
  Table table{{"file"}};
  for (const std::string& name : names) table.rows.push_back({name});
  outputs_.write(beside(".names.csv"), to_csv(table));
}

void ResultFile::commit(const ShapeSettings& settings, Run& run) {
  outputs_.write(name_.string() + ".settings.json", to_json(settings));
  outputs_.commit(run.warner());
}

void add_model_flags(std::vector<Flag>& flags, ModelOptions& options, bool matching) {
  flags.push_back({"--preset", "", "A published model; any flag below departs from it",
                   choice_of_words<Preset>(&options.preset)});
  const auto add = [&]<class T>(const Parameter& parameter, std::optional<T>& slot) {
    Flag& flag = flags.emplace_back(
        Flag{.name = fmt::format("--{}", parameter.name), .help = std::string(parameter.help)});
    if constexpr (std::is_enum_v<T>) {
      flag.target = choice_of_words<T>(&slot);
    } else {
      flag.value_name.push_back(std::is_integral_v<T> ? 'N' : 'X');
      flag.target = &slot;
    }
  };
  for_each_description_parameter(add, options);
  if (matching) for_each_matching_parameter(add, options);
}

}  // namespace jetmatch
