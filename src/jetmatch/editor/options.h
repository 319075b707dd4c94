#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "jetmatch/study/brain.h"

namespace jetmatch {

struct ReviewOptions {
  // The folder that `place` wrote, or a series file of its pictures that was saved there.
  std::filesystem::path input;
  // Left out, it is the one that `place` used.
  std::string atlas;
  // 0 for any that is free.
  int port = 0;
  bool no_browser = false;
  // The brain that was saved there, if its images are arrays in memory.
  std::shared_ptr<const Brain> brain;
};

}  // namespace jetmatch
