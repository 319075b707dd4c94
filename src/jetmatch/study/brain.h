#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>
#include "jetmatch/atlas/atlas.h"
#include "jetmatch/study/place_options.h"
#include "jetmatch/study/placement.h"
#include "jetmatch/study/section.h"

namespace jetmatch {

struct OpenedAtlas {
  Atlas atlas;
  std::filesystem::path folder;  // Absolute.
  // Of the content of the atlas's files, wherever they lie: 32 hexadecimal digits.
  std::string hash;
};

// A picture for people to look at: of a section's frame, or of the whole slide that it is first on.
struct Preview {
  enum class Of { kSection, kSlide };

  // Empty if there is none.
  std::string jpeg;
  cv::Size size;
};

// The sections of one run and where they lie: what `place` gives, and `regions` takes.
struct Brain {
  PlaceOptions options;
  std::shared_ptr<const OpenedAtlas> atlas;
  std::vector<Section> sections;
  // One for each section.
  std::vector<Placement> placements;
  // One for each value of Section::series.
  std::vector<SeriesFit> series;
  std::vector<std::string> summary;
  // Called from any thread. A brain that was read from a folder has its pictures there instead.
  std::function<Preview(const Section&, Preview::Of)> preview;
};

}  // namespace jetmatch
