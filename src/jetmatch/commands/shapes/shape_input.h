#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "jetmatch/commands/command.h"
#include "jetmatch/graph/gallery.h"
#include "jetmatch/graph/shape_encoder.h"
#include "jetmatch/io/output_set.h"
#include "jetmatch/io/shape_settings.h"

// What jets, fields, compare and identify share.
namespace jetmatch {

struct ShapeImage {
  FittedImage fitted;
  DescribedImage note;
  // As read.
  Image grey;

  [[nodiscard]] std::string fingerprint() const;
};

// Grey, with 16-bit values brought to 0..255, and fitted to the model. Errors name the source.
[[nodiscard]] ShapeImage read_shape(const ImageSource& source, const ShapeModel& model);
[[nodiscard]] Description describe_shape(const ShapeImage& image, const ShapeEncoder& encoder);

// Files in name order however they were given; pixels in memory keep their order.
[[nodiscard]] std::vector<ImageSource> list_in_name_order(const std::vector<ImageSource>& inputs);

// For a command that takes one image.
[[nodiscard]] ImageSource only_image(const std::vector<ImageSource>& inputs,
                                     std::string_view command);

// Calls work(i) for each source in parallel. Returns whether each succeeded; the reason of each
// that did not becomes a warning and is added to `failures`, in order.
std::vector<char> try_each(std::span<const ImageSource> sources, std::string_view stage, Run& run,
                           std::vector<std::string>& failures,
                           const std::function<void(std::size_t)>& work);

// Describes `sources`, and removes those that fail. Throws if all do.
[[nodiscard]] Gallery describe_gallery(std::vector<ImageSource>& sources,
                                       const ShapeEncoder& encoder, Run& run,
                                       std::vector<std::string>& failures);
[[nodiscard]] std::vector<DescribedImage> notes_of(const Gallery& gallery);

// Warns if a graph has nothing to compare.
void warn_if_blank(const Graph& graph, const std::string& name, Run& run);

// A result file and those beside it, which may replace no input.
class ResultFile {
 public:
  ResultFile(const std::filesystem::path& path, std::string command,
             std::span<const ImageSource> inputs);

  [[nodiscard]] OutputSet& outputs() { return outputs_; }
  [[nodiscard]] const std::filesystem::path& name() const { return name_; }
  // `name` with another ending in place of its suffix.
  [[nodiscard]] std::filesystem::path beside(std::string_view ending) const;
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
