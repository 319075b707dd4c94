#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "jetmatch/commands/command.h"
#include "jetmatch/io/output_set.h"
#include "jetmatch/io/shape_settings.h"

#include "jetmatch/ingest/list_shapes.h"
#include "jetmatch/ingest/read_shapes.h"

// What jets, fields, compare and identify share.
namespace jetmatch {

// A result file and those beside it, which may replace no input.
class ResultFile {
 public:
  ResultFile(const std::filesystem::path& path, std::string command,
             std::span<const ImageSource> inputs);

  [[nodiscard]] OutputSet& outputs() { return outputs_; }
  [[nodiscard]] const std::filesystem::path& name() const { return name_; }
  // `name` with another ending in place of its suffix.
  [[nodiscard]] std::filesystem::path beside(std::string_view ending) const;
  // Says which image each index of an array stands for.
  void write_names(std::span<const std::string> names);
  void commit(const ShapeSettings& settings, Run& run);

 private:
  std::filesystem::path name_;
  OutputSet outputs_;
};

// --preset and every parameter of description; with `matching`, those of matching too.
void add_model_flags(std::vector<Flag>& flags, ModelOptions& options, bool matching);

template <class Enum, class Target>
[[nodiscard]] Choice choice_of_words(Target* target) {
  return {words(Enum{}), [target](std::size_t index) { *target = static_cast<Enum>(index); }};
}

}  // namespace jetmatch
