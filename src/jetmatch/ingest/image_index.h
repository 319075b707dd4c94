#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "jetmatch/study/section.h"

namespace jetmatch {

// How a table, or a person, names an image.
struct Mention {
  // A file in any case, with or without its suffix and folders, or a title such as "a.czi - Scene
  // #2".
  std::string name;
  // From a column of its own: a scene's name, or its number from 1.
  std::string scene;
  // Where a relative path may start from, besides the working folder.
  std::filesystem::path folder;
};

struct Meaning {
  // One is a match.
  std::vector<std::size_t> images;
  // Otherwise why not, as in: "x.tif" could be a/x.tif or b/x.tif.
  std::string doubt;
  // Whether it has an image's name, and is of something else all the same.
  bool contradicted = false;
  // The folders and scene that the mention adds and that nothing confirms. Two mentions that differ
  // in this are of two images, so they cannot both be this one.
  std::string unconfirmed;
};

// The one rule for which image a name means. Whatever the name says must agree with the image: its
// file, its scene and its folders, or else the content of the file that its path leads to.
class ImageIndex {
 public:
  // An image may be added under several names: those of its channel files, and of its copies.
  void add(std::size_t image, const ImageSource& source, const ScanRecord& scan);

  [[nodiscard]] Meaning find(const Mention& mention) const;

  // For a table that is named after its image, as Results_s012.csv is. The longest name wins.
  [[nodiscard]] Meaning find_in_name_of(const std::filesystem::path& table) const;

 private:
  struct Entry {
    std::size_t image = 0;
    std::string name;
    std::filesystem::path path;
    std::string digest;
    // These are folded. The first has the file's stem, after the folders that its name has.
    std::vector<std::string> named;
    std::string file;
    std::vector<std::string> folders;
    std::string scene;
    int scene_number = 1;
    bool shares_file = false;
    // Whether it is a scene that was saved as a file of its own, here under its source's name.
    bool converted = false;
  };

  [[nodiscard]] Meaning find_file(const Mention& mention, bool scene_is_title) const;
  [[nodiscard]] static bool has_scene(const Entry& entry, const std::string& scene, bool is_title);

  std::vector<Entry> entries_;
  std::map<std::string, std::size_t> exact_;
  std::multimap<std::string, std::size_t> by_stem_;
};

}  // namespace jetmatch
