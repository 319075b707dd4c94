#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <mutex>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace jetmatch {

struct Cancelled : std::runtime_error {
  Cancelled() : std::runtime_error("cancelled") {}
};

using Warn = std::function<void(const std::string& message)>;

// Runs the work on one input, and returns why it failed, if it did. Only Cancelled passes through,
// so that no input ends the run, whichever library it upsets.
[[nodiscard]] std::optional<std::string> failure_of(const std::function<void()>& work);

// What a command needs from its caller: threads, somewhere to report, and a way to be stopped.
class Run {
 public:
  Run() = default;

  // Zero means one for each core.
  int threads = 0;
  // Both are called from any thread, one call at a time.
  std::function<void(std::string_view stage, std::size_t done, std::size_t total)> on_progress;
  Warn on_warning;

  // Safe to call from another thread or a signal handler. The command then throws Cancelled.
  void cancel() { cancelled_ = true; }
  void throw_if_cancelled() const;

  void warn(const std::string& message);
  [[nodiscard]] Warn warner() { return std::bind_front(&Run::warn, this); }
  // For work whose warnings were given already. It reports progress to this run.
  [[nodiscard]] Run without_warnings();
  void progress(std::string_view stage, std::size_t done, std::size_t total);

  // Runs `work`, holding all parallel loops within it to `threads`.
  void with_threads(const std::function<void()>& work);
  // Calls work(0) to work(count - 1) in parallel, until done or cancelled.
  void for_each(std::size_t count, const std::function<void(std::size_t)>& work);
  // The same with progress.
  void for_each(std::string_view stage, std::size_t count,
                const std::function<void(std::size_t)>& work);

 private:
  explicit Run(Run* parent)
      : threads(parent->threads), on_progress(std::bind_front(&Run::progress, parent)) {}

  std::atomic<bool> cancelled_ = false;
  std::mutex reporting_;
};

}  // namespace jetmatch
