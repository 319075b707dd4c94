#pragma once

#include <span>
#include <string>
#include <vector>

#include "jetmatch/counting/locate.h"

namespace jetmatch {

struct PointClass {
  // Empty if the points have no classes at all.
  std::string name;
  // By section: whether points of this class were looked for on it.
  std::vector<bool> counted;
};

// Sets each point's class and returns the classes in order of name. A table without a column of
// classes is named after its file if it shares a section with another. Tables that share a class
// are one count, split up: a class that one of them lacks is zero on its sections, not missing.
[[nodiscard]] std::vector<PointClass> assign_classes(std::span<LocatedTable> tables,
                                                     const Survey& survey);

}  // namespace jetmatch
