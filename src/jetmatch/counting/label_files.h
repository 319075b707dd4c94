#pragma once

#include "jetmatch/counting/survey.h"
#include "jetmatch/io/output_set.h"
#include "jetmatch/io/table.h"

namespace jetmatch {

// The name and colour of each value that a label image may hold.
[[nodiscard]] Table label_names(const Ontology& ontology);

// What the files of each of the survey's images are called.
[[nodiscard]] std::vector<std::string> label_stems(const Survey& survey);

// labels/ and outlines/, with a file for each image that has a placed section.
void write_label_files(const Survey& survey, OutputSet& output, Run& run);

}  // namespace jetmatch
