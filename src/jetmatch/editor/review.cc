#include "jetmatch/editor/review.h"

#include <glib.h>

#include <array>
#include <atomic>
#include <chrono>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>
#include <vector>

#include "jetmatch/base/platform.h"
#include "jetmatch/editor/server.h"
#include "jetmatch/results/earlier_results.h"
#include "jetmatch/results/summary.h"

namespace jetmatch {
namespace {

using namespace std::chrono_literals;

constexpr std::chrono::milliseconds kGlance = 100ms;
// Edits come in bursts, and the tables need only show the last.
constexpr std::chrono::milliseconds kQuiet = 1s;
// Another program may keep changing the folder under the last publishing.
constexpr int kLastAttempts = 3;

bool open_browser(std::string address) {
  std::string opener = platform::address_opener();
  std::array<char*, 3> arguments{opener.data(), address.data(), nullptr};
  const auto flags = static_cast<GSpawnFlags>(G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL |
                                              G_SPAWN_STDERR_TO_DEV_NULL);
  // Ctrl-C here must not close the browser.
  const GSpawnChildSetupFunc detach = [](gpointer) { platform::leave_terminal(); };
  return g_spawn_async(nullptr, arguments.data(), nullptr, flags, detach, nullptr, nullptr,
                       nullptr) != 0;
}

}  // namespace

struct Review::Parts {
  // Never cancelled, so that no edit and no table is left half made.
  Run run;
  std::mutex warning;
  std::vector<std::string> warnings;
  std::optional<Desk> desk;
  std::optional<Server> server;
  std::string address;
  std::atomic<bool> must_end = false;
  std::atomic<bool> has_ended = false;
  std::thread keeper;

  void keep() {
    desk->warm_up();
    while (!must_end) {
      desk->keep_up(kQuiet);
      std::this_thread::sleep_for(kGlance);
    }
    server.reset();
    desk->keep_up(0ms);
    for (int i = 1; i < kLastAttempts && !desk->standing().is_published; ++i) desk->keep_up(0ms);
    has_ended = true;
  }

  void pass_warnings(Run& to) {
    std::unique_lock lock(warning);
    const std::vector<std::string> said = std::exchange(warnings, {});
    lock.unlock();
    for (const std::string& message : said) to.warn(message);
  }
};

Review::Review(const ReviewOptions& options, Run& run) : parts_(std::make_unique<Parts>()) {
  Parts& parts = *parts_;
  parts.run.threads = run.threads;
  parts.run.on_warning = [&parts](const std::string& message) {
    const std::scoped_lock lock(parts.warning);
    if (parts.warnings.empty() || parts.warnings.back() != message)
      parts.warnings.push_back(message);
  };
  parts.desk.emplace(options, parts.run);
  parts.pass_warnings(run);
  run.throw_if_cancelled();
  parts.server.emplace(*parts.desk, options.port, parts.run, [&parts] { parts.must_end = true; });
  parts.address = parts.server->address();
  if (!options.no_browser && !open_browser(parts.server->invitation()))
    run.warn("no browser could be started. Open the address in one yourself.");
  parts.keeper = std::thread(&Parts::keep, &parts);
}

Review::~Review() {
  parts_->must_end = true;
  parts_->keeper.join();
}

const std::string& Review::address() const { return parts_->address; }

void Review::wait(Run& run) {
  try {
    while (!parts_->has_ended) {
      run.throw_if_cancelled();
      parts_->pass_warnings(run);
      std::this_thread::sleep_for(kGlance);
    }
  } catch (const Cancelled&) {
    // That is how a review in a terminal ends.
  }
  close(run);
}

void Review::close(Run& run) {
  parts_->must_end = true;
  while (!parts_->has_ended) std::this_thread::sleep_for(10ms);
  parts_->pass_warnings(run);
  if (parts_->desk->standing().is_published) return;
  throw std::runtime_error(
      "the edits are saved, but the tables and exports could not be brought up to date. Run "
      "jetmatch review again.");
}

std::string Review::summary() const {
  std::string text = summary_of(parts_->desk->state()->brain);
  for (const std::string& command : parts_->desk->standing().retired)
    text += "Note: " + removal_of(command) + "\n";
  return text;
}

}  // namespace jetmatch
