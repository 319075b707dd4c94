#include "jetmatch/gabor/large_vector.h"

#include "jetmatch/base/platform.h"

namespace jetmatch {

void prefer_huge_pages(void* start, std::size_t bytes) {
  platform::advise_huge_pages(start, bytes);
}

}  // namespace jetmatch
