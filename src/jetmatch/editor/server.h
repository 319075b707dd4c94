#pragma once

#include <functional>
#include <memory>
#include <string>

#include "jetmatch/editor/desk.h"

namespace jetmatch {

// Serves a desk on 127.0.0.1, from its own threads, to those who know its address.
class Server {
 public:
  // Port 0 is any that is free. `finish` is called when a person says that they are done. Throws
  // std::runtime_error if the port is taken.
  Server(Desk& desk, int port, Run& run, std::function<void()> finish);
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  // Requests that have begun are finished.
  ~Server();

  // With the token.
  [[nodiscard]] std::string address() const;
  // Leads there once. Other users of the machine can read a command line, so this is the one to
  // give to a browser.
  [[nodiscard]] std::string invitation() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace jetmatch
