#pragma once

#include <span>
#include <string>
#include <vector>

#include "jetmatch/base/run.h"
#include "jetmatch/study/section.h"

#include "jetmatch/io/image_file.h"

namespace jetmatch {

// A picture that may hold sections: a whole file, one of its scenes, or one slice of a stack.
struct Picture {
  // Its name is the file's or, where a file has several, "file - scene" as in QuPath.
  ImageSource source;
  ImageInfo info;
  // Without the fingerprint.
  ScanRecord scan;
  // Why it cannot be read, if that is known already.
  std::string failure;
};

struct SceneOptions {
  // --channel. Asking for any but the first says that a file's unexplained pages are channels.
  std::string channel;
  // Whether the planes of a lone file must be sections, there being nothing else to align.
  bool lone_stack_is_series = false;
};

struct Pictures {
  // In the order of their files.
  std::vector<Picture> pictures;
  // Sentences for the summary, on what was found and what was passed over.
  std::vector<std::string> notes;
};

// What `files` hold, less labels, macro pictures and smaller copies.
[[nodiscard]] Pictures open_pictures(std::span<const ImageSource> files,
                                     const SceneOptions& options, Run& run);

// list_images, and then the same, for a command that takes whole pictures.
[[nodiscard]] std::vector<ImageSource> list_scenes(const std::vector<ImageSource>& inputs);

// Whether a scene of this name is the label or another picture of the whole slide.
[[nodiscard]] bool names_slide_picture(const std::string& scene);

// The record of a picture that is the only one of use in its file.
[[nodiscard]] ScanRecord record_of(const std::string& file, const ImageInfo& info);

}  // namespace jetmatch
