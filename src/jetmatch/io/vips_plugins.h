#pragma once

#include <functional>

namespace jetmatch {

// Runs `start`, which starts libvips, and loads its plug-ins (OpenSlide among them) in its place.
// libvips would load them for the whole process to see, with all that they link, and its HDF5 would
// then displace h5py's. A portable wheel also has plug-ins of its own, where libvips does not look.
void with_private_vips_plugins(const std::function<void()>& start);

}  // namespace jetmatch
