#pragma once

#include <functional>
#include "jetmatch/base/run.h"
#include "jetmatch/image/judge.h"
#include "jetmatch/study/edit.h"

namespace jetmatch {

// Reads the inputs and starts a brain: all but `atlas` is filled in, the summary says how the files
// were read, and each placement is failed or excluded, with its note, until it is replaced. `use`
// is called from several threads, once for each section that is readable and not excluded, with a
// picture of its box in square pixels. Section::key finds it in the brain. `edits` must suit the
// run.
[[nodiscard]] Brain read_brain(
    const PlaceOptions& options, const Judge& judge, std::span<const Edit> edits, Run& run,
    const std::function<void(const Section&, const Image& anatomy)>& use);

}  // namespace jetmatch
