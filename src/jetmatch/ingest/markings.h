#pragma once

#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "jetmatch/ingest/channel_files.h"
#include "jetmatch/ingest/image_index.h"
#include "jetmatch/io/landmarks.h"

namespace jetmatch {

// The name of the one picture that a table's row means, or else a std::runtime_error that says why
// there is none. `index` counts as `pictures` does.
[[nodiscard]] std::string picture_meant(const std::string& typed,
                                        const std::filesystem::path& table, const ImageIndex& index,
                                        std::span<const Picture> pictures);

// The landmarks and damage that a person has marked on whole pictures, until it is known which
// sections those hold. Errors are std::runtime_error, and name the file and any line.
class Markings {
 public:
  Markings(const std::filesystem::path& landmarks, std::span<const std::filesystem::path> damage,
           const ImageIndex& index, std::span<const Picture> pictures, Run& run);

  // Gives each of the sections of `scan` what lies in its box.
  void share_out(const Scan& scan, std::span<Section> sections) const;
  // Throws for a landmark that none of them got.
  void refuse_strays(const Scan& scan, std::span<const Section> sections) const;

 private:
  [[nodiscard]] std::vector<LandmarkRow> landmarks_on(const Scan& scan) const;

  // By the picture's name.
  std::multimap<std::string, LandmarkRow> landmarks_;
  std::map<std::string, std::vector<Contours>> damage_;
};

}  // namespace jetmatch
