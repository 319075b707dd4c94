#pragma once

#include "jetmatch/counting/survey.h"
#include "jetmatch/io/output_set.h"

namespace jetmatch {

// labels/ and outlines/, with a file for each image that has a placed section.
void write_label_files(const Survey& survey, OutputSet& output, Run& run);

}  // namespace jetmatch
