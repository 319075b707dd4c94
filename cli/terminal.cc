#include "terminal.h"

#include <fmt/core.h>

#include <chrono>
#include <cstdio>

#include "jetmatch/base/platform.h"

namespace jetmatch {
namespace {

constexpr std::size_t kBarWidth = 30;
constexpr std::chrono::milliseconds kRedrawInterval(80);

}  // namespace

void clear_progress() {
  if (platform::errors_go_to_terminal()) std::fputs("\r\033[K", stderr);
}

void print_notice(const std::string& line) {
  clear_progress();
  std::fputs((line + "\n").c_str(), stderr);
}

void report_to_terminal(Run& run) {
  run.on_warning = [](const std::string& message) { print_notice("warning: " + message); };
  if (!platform::errors_go_to_terminal()) return;
  run.on_progress = [drawn = std::chrono::steady_clock::time_point()](
                        std::string_view stage, std::size_t done, std::size_t total) mutable {
    const auto now = std::chrono::steady_clock::now();
    if (total == 0 || (done != 0 && now - drawn < kRedrawInterval)) return;
    drawn = now;
    const std::string filled(kBarWidth * std::min(done, total) / total, '#');
    fmt::print(stderr, "\r\033[K{} [{:<{}}] {}%", stage, filled, kBarWidth, 100 * done / total);
  };
}

}  // namespace jetmatch
