#include "jetmatch/gabor/vector_path.h"

#include <hwy/targets.h>

#include "jetmatch/gabor/folded/passes.h"

namespace jetmatch {

std::string vector_path() {
  const std::string name = hwy::TargetName(folded::best_passes().target);
  return name.starts_with("AVX3") ? "AVX-512" : name;
}

}  // namespace jetmatch
