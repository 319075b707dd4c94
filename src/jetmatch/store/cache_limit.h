#pragma once

#include <cstdint>

namespace jetmatch {

// Only files that jetmatch wrote, and can make again without a network, are ever removed: what is
// derived from an atlas, and the scenes that the Python package converted.

// Removes the least recently used until the rest fit in JETMATCH_CACHE_GB. Scenes that were used
// in the last day are neither counted nor removed, since a run may be reading them. Throws
// std::invalid_argument if the variable is not a size.
void trim_cache();

// Removes them all, and with `atlases` the fetched atlases too. Returns the bytes freed.
std::uintmax_t clear_cache(bool atlases);

}  // namespace jetmatch
