#pragma once

#include <span>
#include <vector>

#include "jetmatch/base/run.h"
#include "jetmatch/image/judge.h"

namespace jetmatch {

// How well one channel shows anatomy, from 0 to 1. It is high when the stain covers a good part of
// the picture, stands clear of the background and has structure inside; it is low for noise, sparse
// cells and an injection site.
[[nodiscard]] double anatomy_score(const Image& channel);

// The index of the channel that shows anatomy best, from the same few pictures in each. The likely
// ones are put to `judge`, unless that is empty.
[[nodiscard]] int best_channel(std::span<const std::vector<Image>> channels, const Judge& judge,
                               Run& run);

[[nodiscard]] bool is_bright_field(std::span<const Image> colours);

// Whether red, green and blue show one thing, as in bright-field, and not a dye each.
[[nodiscard]] bool is_one_picture(std::span<const Image> colours);

}  // namespace jetmatch
