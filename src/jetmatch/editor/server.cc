#include "jetmatch/editor/server.h"

#include <fmt/core.h>
#include <httplib.h>

#include <atomic>
#include <random>
#include <regex>
#include <thread>

#include "jetmatch/editor/requests.h"
#include "jetmatch/io/text.h"

namespace jetmatch {
namespace {

constexpr const char* kLoopback = "127.0.0.1";
constexpr std::size_t kLargestRequest = 1 << 20;
constexpr std::size_t kLongestHost = 32;
// A browser holds up to six connections, and each holds a thread.
constexpr std::size_t kThreads = 20;

std::string new_token() {
  std::random_device source;
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", source(), source(), source(), source());
}

// In a time that tells nothing of where they differ.
bool is_token(const std::string& given, const std::string& token) {
  unsigned difference = given.size() == token.size() ? 0 : 1;
  for (std::size_t i = 0; i < std::min(given.size(), token.size()); ++i)
    difference |= static_cast<unsigned char>(given[i] ^ token[i]);
  return difference == 0;
}

// With any port, since the near end of a tunnel has its own.
bool comes_from_here(const httplib::Request& request) {
  static const std::regex kHere(R"((127\.0\.0\.1|localhost|\[::1\])(:\d+)?)");
  const std::string host = lower_case(request.get_header_value("Host"));
  const std::size_t origins = request.get_header_value_count("Origin");
  return request.get_header_value_count("Host") == 1 && host.size() <= kLongestHost &&
         std::regex_match(host, kHere) &&
         (origins == 0 ||
          (origins == 1 && lower_case(request.get_header_value("Origin")) == "http://" + host));
}

// The library would compress a plain body, which takes far longer than sending it.
void send(Reply reply, httplib::Response& response) {
  if (reply.bytes.empty()) return;
  const std::size_t size = reply.bytes.size();
  response.set_content_provider(
      size, reply.type,
      [bytes = std::move(reply.bytes)](std::size_t offset, std::size_t length,
                                       httplib::DataSink& sink) {
        return offset < bytes.size() &&
               sink.write(bytes.data() + offset, std::min(length, bytes.size() - offset));
      });
}

void refuse(int status, const std::string& reason, httplib::Response& response) {
  response.status = status;
  response.set_content(valid_utf8(reason), "text/plain; charset=utf-8");
}

}  // namespace

struct Server::Parts {
  Desk& desk;
  Run& run;
  std::string token = new_token();
  std::string invitation = new_token();
  std::atomic<bool> was_invited = false;
  int port = 0;
  httplib::Server http;
  std::thread listener;

  // Returns whether it has answered.
  bool turn_away(const httplib::Request& request, httplib::Response& response) {
    const std::string given = request.get_param_value("token");
    if (!comes_from_here(request)) {
      refuse(403, "Only this machine's own pages are served.", response);
    } else if (is_token(given, invitation) && !was_invited.exchange(true)) {
      response.set_redirect("/?token=" + token);
    } else if (!is_token(given, token)) {
      refuse(403, "Use the whole address that jetmatch review printed.", response);
    } else if (!request.ranges.empty()) {
      refuse(400, "Ranges are not served.", response);
    } else {
      return false;
    }
    return true;
  }

  void serve(httplib::Response& response, const std::function<Reply()>& reply) {
    int status = 500;
    const std::optional<std::string> failure = failure_of([&] {
      try {
        run.with_threads([&] { send(reply(), response); });
      } catch (const Conflict&) {
        status = 409;
        throw;
      } catch (const std::invalid_argument&) {
        status = 400;
        throw;
      }
    });
    if (failure) refuse(status, *failure, response);
  }
};

Server::Server(Desk& desk, int port, Run& run, std::function<void()> finish)
    : parts_(new Parts{desk, run}) {
  if (port < 0 || port > UINT16_MAX)
    throw std::invalid_argument(fmt::format("--port is {}; it must be from 0 to 65535", port));
  Parts& parts = *parts_;
  httplib::Server& http = parts.http;
  http.new_task_queue = [] { return new httplib::ThreadPool(kThreads); };
  // The library's own options would let another program listen on the same port.
  http.set_socket_options([](int socket) {
    const int yes = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  });
  http.set_tcp_nodelay(true).set_keep_alive_max_count(1000).set_keep_alive_timeout(1);
  http.set_payload_max_length(kLargestRequest);
  http.set_default_headers({{"Cache-Control", "no-store"},
                            {"Content-Security-Policy", "frame-ancestors 'none'"},
                            {"Cross-Origin-Resource-Policy", "same-origin"},
                            {"Referrer-Policy", "same-origin"},
                            {"X-Content-Type-Options", "nosniff"}});
  using Handled = httplib::Server::HandlerResponse;
  http.set_pre_routing_handler([&parts](const auto& request, auto& response) {
    return parts.turn_away(request, response) ? Handled::Handled : Handled::Unhandled;
  });
  http.Get("/([a-z]{0,16})",
           [&parts](const httplib::Request& request, httplib::Response& response) {
             parts.serve(response, [&] {
               return answer(parts.desk, request.matches[1].str(), request.get_param_value("q"));
             });
           });
  http.Post("/edit", [&parts](const httplib::Request& request, httplib::Response& response) {
    parts.serve(response, [&] { return obey(parts.desk, request.body); });
  });
  http.Post("/finish", [finish = std::move(finish)](const httplib::Request&, httplib::Response&) {
    finish();
  });
  parts.port = port == 0                            ? http.bind_to_any_port(kLoopback)
               : http.bind_to_port(kLoopback, port) ? port
                                                    : -1;
  if (parts.port < 0) {
    throw std::runtime_error(
        fmt::format("port {} is taken or closed to you. Give another with --port.", port));
  }
  parts.listener = std::thread([&http] { http.listen_after_bind(); });
  // Until then it could not be stopped.
  while (!http.is_running()) std::this_thread::yield();
}

Server::~Server() {
  parts_->http.stop();
  parts_->listener.join();
}

std::string Server::address() const {
  return fmt::format("http://{}:{}/?token={}", kLoopback, parts_->port, parts_->token);
}

std::string Server::invitation() const {
  return fmt::format("http://{}:{}/?token={}", kLoopback, parts_->port, parts_->invitation);
}

}  // namespace jetmatch
