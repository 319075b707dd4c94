#pragma once

#include <string>

#include "jetmatch/image/image.h"

namespace jetmatch {

// A picture's pattern of edges, 64 by 64, as one hexadecimal digit each. It survives resizing,
// compression and changes of contrast, and differs between two sections.
using Look = std::string;

[[nodiscard]] Look look_of(const Image& picture);

// From 0 for unrelated pictures to 1 for the same one, or its negative.
[[nodiscard]] double likeness(const Look& a, const Look& b);

// Whether `b` is `a` at another size or contrast, and is not shifted or mirrored.
[[nodiscard]] bool is_copy(const Look& a, const Look& b);

// Whether the edges of two pictures agree best where they lie, on the whole. Those of two stains of
// one section do, and so may those of neighbours that were cropped alike or share a frame.
[[nodiscard]] bool roughly_in_register(const Image& a, const Image& b);

// Whether they do so patch by patch, which two mounted sections never do.
[[nodiscard]] bool in_register(const Image& a, const Image& b);

}  // namespace jetmatch
