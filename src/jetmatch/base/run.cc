#include "jetmatch/base/run.h"

#include <fmt/core.h>
#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <exception>
#include <opencv2/core/utility.hpp>
#include <utility>

#include "jetmatch/base/cancellation.h"

namespace jetmatch {

namespace {

// OpenCV would start a pool of its own inside each of our tasks. Its setting is the whole
// process's, so the last of our calls to end puts it back.
class SerialOpenCv {
 public:
  SerialOpenCv() {
    const std::scoped_lock lock(mutex_);
    if (users_++ > 0) return;
    threads_ = cv::getNumThreads();
    cv::setNumThreads(0);
  }
  SerialOpenCv(const SerialOpenCv&) = delete;
  SerialOpenCv& operator=(const SerialOpenCv&) = delete;
  ~SerialOpenCv() {
    const std::scoped_lock lock(mutex_);
    if (--users_ == 0) cv::setNumThreads(threads_);
  }

 private:
  static inline std::mutex mutex_;
  static inline int users_ = 0;
  static inline int threads_ = 0;
};

// Tells this thread which run it works for.
class WorkingFor {
 public:
  explicit WorkingFor(const Run& run) : before_(std::exchange(current_, &run)) {}
  WorkingFor(const WorkingFor&) = delete;
  WorkingFor& operator=(const WorkingFor&) = delete;
  ~WorkingFor() { current_ = before_; }

  static const Run* current() { return current_; }

 private:
  static inline thread_local const Run* current_ = nullptr;
  const Run* before_;
};

}  // namespace

void stop_if_cancelled() {
  if (const Run* run = WorkingFor::current()) run->throw_if_cancelled();
}

std::optional<std::string> failure_of(const std::function<void()>& work) {
  try {
    work();
    return std::nullopt;
  } catch (const Cancelled&) {
    throw;
  } catch (const cv::Exception& error) {
    return "it could not be processed: " + error.err;
  } catch (const std::bad_alloc&) {
    return "there is not enough memory for it";
  } catch (const std::exception& error) {
    return error.what();
  }
}

void Run::throw_if_cancelled() const {
  if (cancelled_) throw Cancelled();
}

void Run::warn(const std::string& message) {
  const std::scoped_lock lock(reporting_);
  if (on_warning) on_warning(message);
}

Run Run::without_warnings() { return Run(this); }

void Run::progress(std::string_view stage, std::size_t done, std::size_t total) {
  throw_if_cancelled();
  const std::scoped_lock lock(reporting_);
  if (on_progress) on_progress(stage, done, total);
}

void Run::with_threads(const std::function<void()>& work) {
  if (threads < 0) {
    throw std::invalid_argument(fmt::format("--threads is {}; it must be 0 or more", threads));
  }
  const SerialOpenCv serial;
  const int cores = tbb::info::default_concurrency();
  const int wanted = threads == 0 ? cores : std::min(threads, cores);
  const auto ours = [&] {
    const WorkingFor working(*this);
    work();
  };
  if (tbb::this_task_arena::max_concurrency() == wanted) return ours();
  tbb::task_arena(wanted).execute(ours);
}

void Run::for_each(std::size_t count, const std::function<void(std::size_t)>& work) {
  // If TBB saw an exception, it would end the other items' inner loops early and let them return
  // as if they were done.
  std::exception_ptr first_error;
  std::atomic<bool> failed = false;
  with_threads([&] {
    tbb::parallel_for(std::size_t{0}, count, [&](std::size_t i) {
      if (failed) return;
      try {
        const WorkingFor working(*this);
        throw_if_cancelled();
        // A thread that waits in an inner loop must not start another item and hold both in memory.
        tbb::this_task_arena::isolate([&] { work(i); });
      } catch (...) {
        if (!failed.exchange(true)) first_error = std::current_exception();
      }
    });
  });
  if (first_error) std::rethrow_exception(first_error);
}

void Run::for_each(std::string_view stage, std::size_t count,
                   const std::function<void(std::size_t)>& work) {
  std::atomic<std::size_t> done = 0;
  progress(stage, 0, count);
  for_each(count, [&](std::size_t i) {
    work(i);
    progress(stage, ++done, count);
  });
}

}  // namespace jetmatch
