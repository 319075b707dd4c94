#include "jetmatch/commands/catalog.h"

#include <gmock/gmock.h>
#include <set>
#include <string>

namespace jetmatch {
namespace {

TEST(Commands, HaveNamesAndFlagsOfTheirOwn) {
  std::set<std::string> names;
  for (const Command& command : all_commands()) {
    EXPECT_TRUE(names.insert(command.name).second) << command.name;
    std::set<std::string> flags;
    for (const Flag& flag : command.flags) EXPECT_TRUE(flags.insert(flag.name).second) << flag.name;
  }
  EXPECT_THAT(names, testing::IsSupersetOf({"place", "regions", "stack", "identify"}));
}

}  // namespace

}  // namespace jetmatch
