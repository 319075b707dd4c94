#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>
#include "jetmatch/base/run.h"
#include "jetmatch/io/shape_settings.h"
#include "jetmatch/shapes/gallery.h"
#include "jetmatch/shapes/shape_encoder.h"
#include "jetmatch/study/image_source.h"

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

// Calls work(i) for each source in parallel. Returns whether each succeeded; the reason of each
// that did not becomes a warning and is added to `failures`, in order. An empty `stage` reports no
// progress.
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

}  // namespace jetmatch
