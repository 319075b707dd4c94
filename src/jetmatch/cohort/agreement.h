#pragma once

#include <memory>
#include <span>
#include <string>

#include "jetmatch/cohort/animal.h"

namespace jetmatch {

// Throws std::runtime_error, naming the animals, if they differ in their atlas, their kind of area
// or a setting that `quantity` depends on.
void check_comparable(std::span<const Animal> animals, Quantity quantity);

// The atlas that they were counted in, from `given` if that is not empty.
[[nodiscard]] std::shared_ptr<const OpenedAtlas> open_shared_atlas(std::span<const Animal> animals,
                                                                   const std::string& given,
                                                                   Run& run);

}  // namespace jetmatch
