#include "jetmatch/commands/catalog.h"

namespace jetmatch {

std::vector<Command> all_commands() {
  std::vector<Command> commands;
  for (auto* family :
       {place_commands, regions_commands, tracks_commands, groups_commands, export_commands,
        stack_commands, atlas_commands, shapes_commands, stimuli_commands}) {
    for (Command& command : family()) commands.push_back(std::move(command));
  }
  return commands;
}

}  // namespace jetmatch
