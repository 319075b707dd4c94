#pragma once

#include <string>

#include "jetmatch/base/run.h"

namespace jetmatch {

// Sends the run's warnings to standard error, with a progress bar if that is a terminal.
void report_to_terminal(Run& run);

// Prints a line to standard error, in place of any progress bar.
void print_notice(const std::string& line);

void clear_progress();

}  // namespace jetmatch
