#pragma once

#include <memory>
#include <string>

#include "jetmatch/base/run.h"
#include "jetmatch/editor/options.h"

namespace jetmatch {

// The editor on one results folder. It serves from its own threads until it is closed, or until a
// person finishes on its page.
class Review {
 public:
  // Opens the folder, starts to serve and opens the browser. `run` is not kept.
  Review(const ReviewOptions& options, Run& run);
  Review(const Review&) = delete;
  Review& operator=(const Review&) = delete;
  ~Review();

  [[nodiscard]] const std::string& address() const;
  // Until it has ended. Cancelling `run` ends it too. Warnings go to `run`.
  void wait(Run& run);
  // Stops serving, and brings the folder's tables and exports up to date. Throws
  // std::runtime_error if they cannot be; the edits are safe even then.
  void close(Run& run);
  // What `place` would print of the brain as it now is.
  [[nodiscard]] std::string summary() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace jetmatch
