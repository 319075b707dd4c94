#include <csignal>
#include <cstdio>
#include <exception>
#include <vector>

#include "arguments.h"
#include "jetmatch/base/platform.h"
#include "jetmatch/commands/catalog.h"
#include "terminal.h"

namespace jetmatch {
namespace {

enum ExitStatus { kAllDone = 0, kSomeFailed = 1, kNothingDone = 2, kInterrupted = 130 };

Run run;

// The first signal lets the command remove its unfinished files; a second one kills it.
void cancel_run(int signal) {
  run.cancel();
  std::signal(signal, SIG_DFL);
}

ExitStatus execute(int argc, char** argv) {
  const std::vector<Command> commands = all_commands();
  const Invocation invocation = parse_arguments(argc, argv, commands);
  if (invocation.command == nullptr) return invocation.mistaken ? kNothingDone : kAllDone;

  run.threads = invocation.threads;
  report_to_terminal(run);
  std::signal(SIGINT, cancel_run);
  std::signal(SIGTERM, cancel_run);
  Outcome outcome;
  run.with_threads([&] { outcome = invocation.command->execute(run); });
  clear_progress();
  if (!outcome.summary.empty() && !outcome.summary.ends_with('\n')) outcome.summary += '\n';
  std::fputs(outcome.summary.c_str(), stdout);
  return outcome.failed_inputs == 0 ? kAllDone : kSomeFailed;
}

}  // namespace
}  // namespace jetmatch

int main(int argc, char** argv) {
  // Every section needs the same few megabytes, and fetching them anew took a tenth of the time.
  jetmatch::platform::keep_freed_memory(8 << 20, 32 << 20);
  try {
    return jetmatch::execute(argc, argv);
  } catch (const jetmatch::Cancelled&) {
    jetmatch::print_notice("cancelled");
    return jetmatch::kInterrupted;
  } catch (const std::exception& error) {
    jetmatch::print_notice(std::string("error: ") + error.what());
    return jetmatch::kNothingDone;
  }
}
