#pragma once

#include <vector>

#include "jetmatch/commands/command.h"

namespace jetmatch {

// The program's subcommands, by family.
[[nodiscard]] std::vector<Command> place_commands();
[[nodiscard]] std::vector<Command> regions_commands();
[[nodiscard]] std::vector<Command> tracks_commands();
[[nodiscard]] std::vector<Command> groups_commands();
[[nodiscard]] std::vector<Command> export_commands();
[[nodiscard]] std::vector<Command> stack_commands();
[[nodiscard]] std::vector<Command> atlas_commands();
[[nodiscard]] std::vector<Command> shapes_commands();
[[nodiscard]] std::vector<Command> stimuli_commands();

[[nodiscard]] std::vector<Command> all_commands();

}  // namespace jetmatch
