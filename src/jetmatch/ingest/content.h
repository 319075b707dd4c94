#pragma once

#include <span>

#include "jetmatch/io/image_file.h"

namespace jetmatch {

// What small copies of pictures say where names and headers leave a doubt. These throw as
// read_image does.

// Whether one is a copy of the other, at any size.
[[nodiscard]] bool show_the_same(const ImageSource& a, const ImageSource& b);

// Of the pairs among some pictures, those that speak for or against their being one section's
// channels. A blank or sparse channel shows too little to speak against.
struct ChannelVotes {
  int together = 0;
  int apart = 0;
};
[[nodiscard]] ChannelVotes vote_on_channels(std::span<const ImageSource> sources);

// Whether a picture's planes are channels, serial sections or focal planes.
[[nodiscard]] Planes use_of_planes(const ImageSource& source, const ImageInfo& info);

}  // namespace jetmatch
