#pragma once

#include <filesystem>

#include "jetmatch/counting/survey.h"

namespace jetmatch {

// Each of these refuses the images that it finds at fault, with a warning, and throws
// std::runtime_error if that leaves none.

// Holds each scan against its record. One that is gone is taken on trust, since points need no
// pixels.
void check_scans(Survey& survey, Run& run);

// Replaces each image by its copy in `folder`. Names and numbers propose one, and content decides.
void use_copies(Survey& survey, const std::filesystem::path& folder, Run& run);

}  // namespace jetmatch
