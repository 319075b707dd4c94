#pragma once

#include "jetmatch/base/run.h"
#include "jetmatch/store/listener.h"

namespace jetmatch {

// Lets the store report to `run`, and be cancelled by it.
[[nodiscard]] inline Listener listener_of(Run& run) {
  return {std::bind_front(&Run::progress, &run), run.warner()};
}

}  // namespace jetmatch
