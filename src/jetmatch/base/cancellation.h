#pragma once

namespace jetmatch {

// For a long loop far below a command: throws Cancelled if the Run that this thread works for is.
void stop_if_cancelled();

}  // namespace jetmatch
